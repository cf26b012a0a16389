// Finds the browsers that the tests drive and the voice that speaks to Whisper, and installs missing ones where that is safe.
import { existsSync } from 'node:fs';
import { progress, run, stop, which } from '../shell.mjs';

const PROGRAMS = {
  chromium: { names: ['chromium', 'chromium-browser', 'google-chrome'], debian: ['chromium'] },
  chromedriver: { names: ['chromedriver'], debian: ['chromium-driver'] },
  firefox: { names: ['firefox-esr', 'firefox'], debian: ['firefox-esr'] },
  webkit: {
    names: ['WebKitWebDriver'],
    debian: ['webkit2gtk-driver', 'libgl1-mesa-dri'].concat(
      ['plugins-good', 'plugins-bad', 'libav', 'gl'].map((part) => `gstreamer1.0-${part}`),
    ),
  },
  // Mesa's software Vulkan is Firefox's adapter for WebGPU. It has no program of its own to look for.
  vulkan: { names: ['vulkaninfo'], debian: ['vulkan-tools', 'mesa-vulkan-drivers'] },
  xvfb: { names: ['xvfb-run'], debian: ['xvfb', 'xauth'] },
  ffmpeg: { names: ['ffmpeg'], debian: ['ffmpeg'] },
  espeak: { names: ['espeak-ng'], debian: ['espeak-ng'] },
};

/** @typedef {keyof typeof PROGRAMS} Program */

/** The path of a program, if it is on PATH. @param {Program} program */
export function locate(program) {
  return which(...PROGRAMS[program].names);
}

/** @param {Program[]} programs */
export function needBrowsers(...programs) {
  const missing = programs.filter((program) => !locate(program));
  if (missing.length === 0) return;
  const packages = missing.flatMap((program) => PROGRAMS[program].debian);
  if (process.getuid?.() !== 0 || !existsSync('/etc/debian_version')) {
    const names = missing.map((program) => PROGRAMS[program].names[0]).join(', ');
    stop(`${names} must be on PATH. On Debian: sudo apt-get install ${packages.join(' ')}`);
  }
  progress(`Installing ${packages.join(', ')}`);
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  run('apt-get', ['update'], { env });
  run('apt-get', ['install', '--yes', ...packages], { env });
}
