// Shows one part at a time.
import { camera } from './page/camera.js';
import { clips } from './parts/clips.js';
import { config } from './parts/config.js';
import { live } from './parts/live.js';
import { normalise } from './parts/normalise.js';
import { regions } from './parts/regions.js';
import { sound } from './parts/sound.js';
import { tiles } from './parts/tiles.js';

const parts = [live, regions, normalise, clips, tiles, config, sound];
const named = () => parts.find(({ name }) => location.hash === `#${name}`) ?? live;
let current = named();

function enter(): void {
  for (const link of document.querySelectorAll<HTMLAnchorElement>('nav a')) {
    link.ariaCurrent = link.hash === `#${current.name}` ? 'page' : null;
  }
  camera.setWanted(current.usesCamera);
  current.enter();
}

camera.onChange = () => current.usesCamera && current.restart();
addEventListener('hashchange', () => {
  current.leave();
  current = named();
  enter();
});
// After Back, the browser may have restored the form's values, so they are redrawn from the state.
addEventListener('pageshow', () => current.draw());
enter();
