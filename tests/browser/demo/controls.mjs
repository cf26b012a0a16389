/**
 * Runs in the page before the demo does, and puts the browser's devices and timing in the tests' hands, as the global
 * `controls`. `conditions` gives their first values, and `without` lists the APIs that the browser is to lack.
 */
export function installControls({ without = [], ...conditions }) {
  const controls = (globalThis.controls = {
    /** The name of the error with which devices are refused. */
    refusal: undefined,
    /** While set, a request for a device is not answered until `grant()` is called. */
    isAsking: false,
    /** The pitch of a tone that takes the microphone's place. */
    tone: undefined,
    /** While set, the worker's file is not found. */
    isWorkerMissing: false,
    /** While set, the worker's answers wait in `held` for `release()`. */
    isHolding: false,
    held: [],
    release() {
      controls.isHolding = false;
      for (const deliver of controls.held.splice(0)) deliver();
    },
    /** What the page has been given. */
    streams: [],
    blocks: [],
    files: [],
    choices: 0,
    /** A blank page has none. */
    storage: location.protocol === 'http:' ? sessionStorage : undefined,
    ...conditions,
  });

  const getUserMedia = navigator.mediaDevices?.getUserMedia.bind(navigator.mediaDevices);
  MediaDevices.prototype.getUserMedia = async (constraints) => {
    if (controls.isAsking) await new Promise((resolve) => (controls.grant = resolve));
    if (controls.refusal) throw new DOMException('Refused', controls.refusal);
    const stream = constraints.audio && controls.tone ? hum(controls.tone) : await getUserMedia(constraints);
    controls.streams.push(stream);
    return stream;
  };

  function hum(frequency) {
    const context = new AudioContext();
    const [oscillator, destination] = [
      new OscillatorNode(context, { frequency }),
      context.createMediaStreamDestination(),
    ];
    oscillator.connect(new GainNode(context, { gain: 0.1 })).connect(destination);
    oscillator.start();
    return destination.stream;
  }

  globalThis.Worker = class extends Worker {
    constructor(url, options) {
      super(controls.isWorkerMissing ? `${url}.missing` : url, options);
      this.addEventListener('message', (event) => {
        if (!controls.isHolding) return;
        event.stopImmediatePropagation();
        controls.held.push(() => this.dispatchEvent(new MessageEvent('message', { data: event.data })));
      });
    }
  };

  const { close } = AudioData.prototype;
  AudioData.prototype.close = function () {
    if (controls.tone) controls.blocks.push(this.clone());
    close.call(this);
  };

  const noteChoice = ({ target }) => {
    if (!target.files) return;
    controls.files = [...target.files];
    controls.choices++;
  };
  addEventListener('change', noteChoice, { capture: true });

  for (const name of without) {
    delete globalThis[name];
    delete Navigator.prototype[name];
  }
}
