// The outer class: the `ProcessorMixin` that a config names as `processor_class`. `AutoProcessor` calls the image
// processor, video processor or feature extractor (the inner classes) through it, and it may pass them kwargs.
import { isObject } from '../runtime/arguments.js';
import { outerClasses } from './outer-classes.js';
import type { OuterTraits } from './outer-traits.js';
import { formatValue, type Overrides, type Settings } from './settings.js';

const KEY = 'processor_class';

export function outerTraits(name: string): OuterTraits {
  const known = outerClasses();
  return Object.hasOwn(known, name) ? known[name] : {};
}

export class Outer {
  /** The class name, or '' if the file names none. */
  readonly name: string;
  readonly traits: OuterTraits;
  readonly #file: Settings;
  /** Whether the file is the inner class's config alone, such as a `preprocessor_config.json`. */
  readonly #isFlat: boolean;
  /** The object that has `processor_class`, for error messages. */
  readonly #namedIn: Settings;

  /** `section` is the inner class's part of `file`, which may be all of it. Older files name the class in both. */
  constructor(file: Settings, section: Settings) {
    this.#file = file;
    this.#isFlat = file === section;
    this.#namedIn = file.keys().includes(KEY) ? file : section;
    const name = this.#namedIn.get(KEY);
    // Only Pixtral's outer class has that key, and transformers.js 4.3.2 keeps it in the image processor's config.
    const implied = file.has('spatial_merge_size') ? pixtralOuterClass(section.get('image_processor_type')) : undefined;
    this.name = typeof name === 'string' ? name : (implied ?? '');
    this.traits = outerTraits(this.name);
  }

  /** The kwargs that it passes to one inner class, which override that class's config. */
  overrides(kind: 'images' | 'videos' | 'audio'): Overrides {
    const { products = {}, refusesAudio } = this.traits;
    if (kind === 'audio' && refusesAudio) {
      throw this.#namedIn.refuse(KEY, `${refusesAudio}; for its feature extractor alone, set ${KEY} to null`);
    }
    const values = { ...this.traits[kind] };
    for (const [key, factors] of kind === 'images' ? Object.entries(products) : []) {
      values[key] = Object.keys(factors).reduce((product, factor) => product * this.#factor(factor, factors), 1);
    }
    return {
      values,
      errorPrefix: (key) => `config.${KEY} is '${this.name}', which sets ${key} to ${formatValue(values[key])}`,
    };
  }

  #factor(key: string, defaults: Record<string, number>): number {
    if (this.#isFlat && !this.#file.has(key)) {
      const advice = `add the ${key} of processor_config.json, or ${defaults[key]} if it has none`;
      throw this.#file.refuse(key, `${this.name} needs it, and keeps it in another file: ${advice}`);
    }
    if (!isObject(this.#file.get(key))) return this.#file.withDefaults(defaults).length(key);
    // An image processor's config may give `patch_size` as `{ height, width }`.
    const sides = this.#file.nested(key)!;
    if (sides.length('width') !== sides.length('height')) throw this.#file.refuse(key, 'it must be a square');
    return sides.length('width');
  }
}

/** The outer class that merges the patches of this `image_processor_type`, if that is Pixtral's. */
export function pixtralOuterClass(imageProcessorType: unknown): string | undefined {
  const isPixtral = typeof imageProcessorType === 'string' && imageProcessorType.startsWith('PixtralImageProcessor');
  return isPixtral ? 'PixtralProcessor' : undefined;
}
