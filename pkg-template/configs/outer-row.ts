/**
 * What an outer class of transformers, such as `InternVLProcessor`, does to the classes inside it. A class that does
 * nothing has no row in `outer-classes.ts`.
 */
export interface OuterRow {
  /** The settings that it calls its image processor with, whatever the config says. */
  images?: Record<string, unknown>;
  /** The same for its video processor. */
  videos?: Record<string, unknown>;
  /** The same for its feature extractor. */
  audio?: Record<string, unknown>;
  /** Settings for pictures that it multiplies together from keys of its own config, with the defaults of those. */
  products?: Record<string, Record<string, number>>;
  /** Why no spec gives what it makes of a sound. */
  refusesAudio?: string;
  /** The image processor of its model, if that has another name than it. */
  imageClass?: string;
  /** The same for the video processor. */
  videoClass?: string;
}
