/**
 * What an outer class does to the processors inside it. "Outer class" means a `ProcessorMixin` of transformers, such as
 * `InternVLProcessor`, which wraps an image processor, a video processor or a feature extractor. One that changes
 * nothing has no entry in `outer-classes.ts`.
 */
export interface OuterTraits {
  /** The kwargs that it passes to its image processor. They override the config. */
  images?: Record<string, unknown>;
  /** The same for its video processor. */
  videos?: Record<string, unknown>;
  /** The same for its feature extractor. */
  audio?: Record<string, unknown>;
  /** Image kwargs that it computes as a product of keys of its own config, as `{ kwarg: { key: default } }`. */
  products?: Record<string, Record<string, number>>;
  /** Why no `AudioSpec` can reproduce what it does to audio. */
  refusesAudio?: string;
  /** Its model's image processor class, if the name does not follow from this class's name. */
  imageClass?: string;
  /** The same for the video processor. */
  videoClass?: string;
}
