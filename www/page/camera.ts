// The webcam, and the bar that starts and stops it. The built-in picture plays whenever the camera does not.
import { Problem } from '../problem.js';
import { closeDevice, openDevice } from './devices.js';
import { builtInFeed, cameraFeed, type Feed } from './feed.js';
import { load, save } from './storage.js';

type State =
  { phase: 'unasked' | 'asking' } | { phase: 'on'; stream: MediaStream; feed: Feed } | { phase: 'off'; reason: string };

const SWITCHED_OFF = 'The camera is off.';

class Camera {
  /** Called when `feed` changes. */
  onChange?: () => void;
  readonly #bar = document.getElementById('camera')!;
  readonly #button = this.#bar.querySelector('button')!;
  /** A camera that the user has switched off stays off after a reload. */
  #state: State = load('camera').isOff === true ? { phase: 'off', reason: SWITCHED_OFF } : { phase: 'unasked' };
  #isWanted = false;

  constructor() {
    this.#button.onclick = () => {
      const isOff = this.#state.phase !== 'off';
      save('camera', { isOff });
      if (isOff) this.#stop(SWITCHED_OFF);
      else void this.#start();
    };
  }

  get feed(): Feed {
    return this.#state.phase === 'on' ? this.#state.feed : builtInFeed;
  }

  /** Tells whether the visible part uses frames. The first one that does triggers the camera's permission prompt. */
  setWanted(isWanted: boolean): void {
    this.#isWanted = isWanted;
    if (isWanted && this.#state.phase === 'unasked') void this.#start();
    this.#draw();
  }

  async #start(): Promise<void> {
    const asking: State = { phase: 'asking' };
    this.#setState(asking);
    try {
      const stream = await openDevice('camera');
      // The user may have cancelled meanwhile.
      if (this.#state !== asking) return closeDevice(stream);
      stream.getVideoTracks()[0].onended = () => this.#stop('The camera has been disconnected.');
      this.#setState({ phase: 'on', stream, feed: cameraFeed(stream) });
    } catch (error) {
      if (this.#state === asking) this.#stop(Problem.from(error).message);
    }
  }

  #stop(reason: string): void {
    if (this.#state.phase === 'on') closeDevice(this.#state.stream);
    this.#setState({ phase: 'off', reason });
  }

  #setState(state: State): void {
    const before = this.feed;
    this.#state = state;
    this.#draw();
    if (this.feed !== before) this.onChange?.();
  }

  /** A camera that runs can be stopped from every part. */
  #draw(): void {
    const state = this.#state;
    const [notice, action] =
      state.phase === 'on'
        ? ['The camera is on.', 'Stop the camera']
        : state.phase === 'off'
          ? [`${state.reason} A built-in picture plays.`, 'Start the camera']
          : ['Waiting for the camera. A built-in picture plays.', 'Cancel'];
    const isHidden = !this.#isWanted && state.phase !== 'on';
    if (isHidden && document.activeElement === this.#button)
      document.querySelector<HTMLElement>('[aria-current]')!.focus();
    this.#bar.hidden = isHidden;
    this.#bar.querySelector('p')!.textContent = notice;
    this.#button.textContent = action;
  }
}

export const camera = new Camera();
