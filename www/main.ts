// Shows one part at a time, and feeds it frames.
import { currentFrame, notice } from './camera.js';
import { reporting, showNotice, type Part } from './page.js';
import { clips } from './parts/clips.js';
import { config } from './parts/config.js';
import { live } from './parts/live.js';
import { normalise } from './parts/normalise.js';
import { tiles } from './parts/tiles.js';

const parts = new Map<string, Part>(Object.entries({ live, normalise, clips, tiles, config }));
const [code, copy] = ['code', 'copy'].map((id) => document.getElementById(id)!);
let current = live;

async function refresh(): Promise<void> {
  showNotice('error', '');
  [code.textContent, copy.textContent] = [current.code(), 'Copy the code'];
  await reporting(() => current.refresh?.());
}

function show(): void {
  const name = parts.has(location.hash.slice(1)) ? location.hash.slice(1) : 'live';
  current = parts.get(name)!;
  for (const section of document.querySelectorAll('section')) section.hidden = section.dataset.part !== name;
  for (const link of document.querySelectorAll('a')) link.ariaCurrent = link.hash === `#${name}` ? 'page' : null;
  void refresh();
}

addEventListener('hashchange', show);
addEventListener('input', refresh);
addEventListener('submit', (event) => event.preventDefault());
copy.onclick = () =>
  reporting(async () => {
    await navigator.clipboard.writeText(current.code());
    copy.textContent = 'Copied';
  });
show();

// One frame is in flight at a time, at a camera's rate at most.
let shown: string | undefined;
for (;;) {
  const pause = new Promise((resolve) => setTimeout(resolve, 30));
  await reporting(() => current.frame?.(currentFrame()));
  const text = current.frame ? notice : '';
  if (text !== shown) showNotice('camera', (shown = text));
  await pause;
  await new Promise(requestAnimationFrame);
}
