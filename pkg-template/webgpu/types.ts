// WebGPU's types, for declarations that must also compile without them.

/** A WebGPU class's type if the program has WebGPU's types, else `Otherwise`. `dom` lacks them before TypeScript 6. */
type WebGpu<Name extends string, Otherwise> =
  typeof globalThis extends Record<Name, { prototype: infer Instance }> ? Instance : Otherwise;

/** `GPUDevice`. */
export type Device = WebGpu<'GPUDevice', unknown>;
/** `GPUBuffer`. */
export type Buffer = WebGpu<
  'GPUBuffer',
  { size: number; mapState: 'unmapped' | 'pending' | 'mapped'; destroy(): void }
>;
