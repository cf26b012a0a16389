// The outer class that a config names as `processor_class`. `AutoProcessor` calls the inner classes through it.
import { isObject } from '../runtime/arguments.js';
import { outerClasses } from './outer-classes.js';
import type { OuterRow } from './outer-row.js';
import { show, type Overlay, type Settings } from './settings.js';

const KEY = 'processor_class';

export function outerRow(name: string): OuterRow {
  const known = outerClasses();
  return Object.hasOwn(known, name) ? known[name] : {};
}

export class Outer {
  /** It is empty if the file names none. */
  readonly name: string;
  readonly row: OuterRow;
  readonly #file: Settings;
  readonly #isFlat: boolean;
  readonly #namer: Settings;

  /** `section` is the inner class's part of `file`, which may be all of it. Older files name the class in both. */
  constructor(file: Settings, section: Settings) {
    this.#file = file;
    this.#isFlat = file === section;
    this.#namer = file.keys().includes(KEY) ? file : section;
    const name = this.#namer.get(KEY);
    // Only Pixtral's outer class has that key, and transformers.js keeps it beside the image processor's.
    const isPixtral = file.has('spatial_merge_size') && isOfPixtral(section);
    this.name = typeof name === 'string' ? name : isPixtral ? 'PixtralProcessor' : '';
    this.row = outerRow(this.name);
  }

  /** The settings that it lays over the config of one inner class. */
  overlay(kind: 'images' | 'videos' | 'audio'): Overlay {
    const { products = {}, refusesAudio } = this.row;
    if (kind === 'audio' && refusesAudio) {
      throw this.#namer.refuse(KEY, `${refusesAudio}; for its feature extractor alone, set ${KEY} to null`);
    }
    const values = { ...this.row[kind] };
    for (const [key, factors] of kind === 'images' ? Object.entries(products) : []) {
      values[key] = Object.keys(factors).reduce((product, factor) => product * this.#factor(factor, factors), 1);
    }
    return { values, subject: (key) => `config.${KEY} is '${this.name}', which sets ${key} to ${show(values[key])}` };
  }

  #factor(key: string, defaults: Record<string, number>): number {
    if (this.#isFlat && !this.#file.has(key)) {
      const advice = `add the ${key} of processor_config.json, or ${defaults[key]} if it has none`;
      throw this.#file.refuse(key, `${this.name} needs it, and keeps it in another file: ${advice}`);
    }
    if (!isObject(this.#file.get(key))) return this.#file.withDefaults(defaults).length(key);
    // An image processor's own config may spell a patch as its two sides.
    const sides = this.#file.nested(key)!;
    if (sides.length('width') !== sides.length('height')) throw this.#file.refuse(key, 'it must be a square');
    return sides.length('width');
  }
}

function isOfPixtral(section: Settings): boolean {
  const name = section.get('image_processor_type');
  return typeof name === 'string' && name.startsWith('PixtralImageProcessor');
}
