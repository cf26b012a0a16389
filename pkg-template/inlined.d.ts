/** `core.wasm` in base64. The build writes the module that this describes. */
declare const wasm: string;
export default wasm;
