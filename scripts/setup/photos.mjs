// Fetches the photos of `npm run test:model -- canvas`. They keep their own licences, and stay out of the repository.
import { cpSync, existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { attempt, cache, progress, run, stop } from '../shell.mjs';

/**
 * Packages of Debian 12, and the paths at which each keeps photographs rather than diagrams, textures or screenshots.
 *
 * @type {Record<string, RegExp>}
 */
const PACKAGES = {
  'lomiri-wallpapers-16.04=20.04.0-2': /\/backgrounds\//,
  'lxqt-themes=1.2.0-1': /\/wallpapers\//,
  'mate-backgrounds=1.26.0-1': /\/nature\//,
  'opencv-doc=4.6.0+dfsg-12': /\/examples\//,
  'palapeli-data=4:22.12.3-1': /\/collection\//,
  'plasma-workspace-wallpapers=4:5.27.5-2': /\/images\/2560x1600\./,
  'tuxpaint-data=1:0.9.28-sdl2-1': /\/templates\//,
};

/** Gives the paths of the JPEG files, which are in the cache. */
export function needPhotos() {
  return Object.entries(PACKAGES).flatMap(([pin, place]) => {
    const folder = join(cache, 'photos', pin.replace(/[=:]/g, '_'));
    if (!existsSync(join(folder, 'complete'))) fetchPhotos(pin, place, folder);
    return jpegsIn(folder).map((path) => join(folder, path));
  });
}

/** @param {string} folder */
function jpegsIn(folder) {
  const paths = readdirSync(folder, { recursive: true, encoding: 'utf8' });
  return paths.filter((path) => /\.jpe?g$/i.test(path)).sort();
}

/** Unpacks a package without installing it. @param {string} pin @param {RegExp} place @param {string} folder */
function fetchPhotos(pin, place, folder) {
  progress(`Fetching the photos of ${pin} into ${folder}`);
  const work = join(folder, 'package');
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(work, { recursive: true });
  if (!attempt('apt-get', ['download', pin], { cwd: work })) {
    stop(`apt-get could not download ${pin}. This needs the sources of Debian 12, after: sudo apt-get update`);
  }
  run('dpkg-deb', ['--extract', readdirSync(work)[0], 'files'], { cwd: work });
  for (const path of jpegsIn(join(work, 'files')).filter((each) => place.test(each))) {
    cpSync(join(work, 'files', path), join(folder, path), { dereference: true });
  }
  rmSync(work, { recursive: true });
  writeFileSync(join(folder, 'complete'), '');
}
