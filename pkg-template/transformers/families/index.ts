import type { ResolvedConfig } from '../../configs/resolve.js';
import { aria, llavaNext } from './any-resolution.js';
import { eomt, idefics2, panAndScan, perceiver } from './crops.js';
import { documents } from './documents.js';
import type { Family, Runner } from './family.js';
import { grid } from './grid.js';
import { idefics3, smolVlmVideo } from './idefics3.js';
import { keypoints } from './keypoints.js';
import { localAndGlobal, tiles } from './tiles.js';
import { matting } from './matting.js';
import { mllama } from './mllama.js';
import { oneSpec } from './one-spec.js';
import { baseClass, textDetection, textLines, tvp } from './custom-sizes.js';
import { squareFirst, twoSizes, zoeDepth } from './padded-first.js';
import { gemma4, lfm2, siglip2 } from './padded-patches.js';
import { phi3 } from './phi3.js';
import { pose } from './pose.js';

const FAMILIES: Record<string, Family> = {
  aria,
  baseClass,
  documents,
  eomt,
  gemma4,
  grid,
  idefics2,
  idefics3,
  keypoints,
  lfm2,
  llavaNext,
  localAndGlobal,
  matting,
  mllama,
  panAndScan,
  perceiver,
  phi3,
  pose,
  siglip2,
  smolVlmVideo,
  squareFirst,
  textDetection,
  textLines,
  tiles,
  tvp,
  twoSizes,
  zoeDepth,
};

/** The function that runs a class under its settings. */
export function readFamily(resolved: ResolvedConfig): Runner {
  const { family, settings } = resolved;
  const run = (family ? FAMILIES[family] : oneSpec)(resolved);
  // A step that is on, but whose flag the family never read, would run in Python and be silently skipped here.
  const skipped = ['do_center_crop', 'do_pad'].find((key) => !settings.wasRead(key) && resolved.appliesStep(key));
  if (skipped) throw settings.refuse(skipped, 'this class can be reproduced only with that off');
  return run;
}
