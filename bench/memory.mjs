// Memory, for the notes of rows that have a process of their own.

const megabytes = (bytes) => `${Math.round(bytes / 1e6)} MB`;

/** The size of the wasm memory of the package `api`, and the most that this process has held. */
export function memoryNote(api) {
  return `wasm ${megabytes(api.memoryBytes())}, process peak ${megabytes(process.resourceUsage().maxRSS * 1024)}`;
}
