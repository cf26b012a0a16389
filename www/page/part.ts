// A part is one tab of the demo. It has one state, from which its controls, code, result and error are all drawn, and
// only its latest run may write to that.
import { Problem } from '../problem.js';
import { Section } from './section.js';

export interface State<Settings, Result> {
  /** What the controls hold, each under its control's name, and the files that were chosen. */
  settings: Settings;
  /** The progress of the latest run. While it is `waiting`, the previous run's result is shown dimmed. */
  phase: 'waiting' | 'running' | 'done' | 'stopped' | 'failed';
  /** A result stays with the settings that made it, so that its code and captions cannot be those of another. */
  shown?: { result: Result; settings: Settings };
  problem?: Problem;
}

/** All that a run can do to its part. Once there is a newer run, `signal` is aborted and the rest do nothing. */
export interface Run<Settings, Result> {
  signal: AbortSignal;
  show(result: Result): void;
  change(settings: Partial<Settings>): void;
}

/** The settings, work and drawing that are specific to one part. */
export interface PartDefinition<Settings, Result> {
  name: string;
  usesCamera?: boolean;
  settings: Settings;
  /** What each button does, by its name. */
  buttons?: Record<string, (part: Part<Settings, Result>) => void>;
  /** The settings that a chosen or dropped file changes. */
  takeFile?(file: File): Partial<Settings>;
  run(settings: Settings, run: Run<Settings, Result>): Promise<void>;
  /** The code that gives `result`, once that is known. */
  code(settings: Settings, result: Result): string | undefined;
  drawResult(section: Section, result: Result, settings: Settings): void;
  /** Draws what the controls show beside their values, such as being disabled. */
  drawControls?(section: Section, state: State<Settings, Result>): void;
}

export class Part<Settings, Result> {
  readonly name: string;
  readonly usesCamera: boolean;
  readonly #definition: PartDefinition<Settings, Result>;
  readonly #section: Section;
  #state: State<Settings, Result>;
  #latest?: AbortController;
  /** Pictures take time to paint, so a result is drawn only once. */
  #drawn?: State<Settings, Result>['shown'];

  constructor(definition: PartDefinition<Settings, Result>) {
    const { name, usesCamera = false, settings, buttons, takeFile } = definition;
    this.name = name;
    this.usesCamera = usesCamera;
    this.#definition = definition;
    this.#state = { settings, phase: 'stopped' };
    this.#section = new Section(name);
    this.#section.onInput((field, value) => this.change({ [field]: value } as Partial<Settings>));
    this.#section.onButton((button) => (button === 'again' ? this.restart() : buttons?.[button](this)));
    if (takeFile) this.#section.onFiles((files) => this.change(Object.assign({}, ...files.map(takeFile))));
  }

  enter(): void {
    this.#section.root.hidden = false;
    if (this.usesCamera || this.#state.phase !== 'done') this.restart();
    else this.draw();
  }

  leave(): void {
    this.stop();
    this.#section.root.hidden = true;
  }

  change(settings: Partial<Settings>): void {
    this.#state = { ...this.#state, settings: { ...this.#state.settings, ...settings } };
    if (!this.#section.root.hidden) this.restart();
  }

  restart(): void {
    this.#latest?.abort();
    this.#latest = new AbortController();
    this.#update({ phase: 'waiting', problem: undefined });
    void this.#run(this.#latest.signal);
  }

  stop(): void {
    this.#latest?.abort();
    if (isBusy(this.#state)) this.#end('stopped');
  }

  draw(): void {
    const [section, { settings, phase, shown, problem }] = [this.#section, this.#state];
    section.drawSettings(settings as object);
    this.#definition.drawControls?.(section, this.#state);
    section.drawPhase(phase, Boolean(shown));
    section.drawProblem(problem);
    section.drawCode(shown && this.#definition.code(shown.settings, shown.result));
    if (shown && shown !== this.#drawn) this.#definition.drawResult(section, shown.result, shown.settings);
    this.#drawn = shown;
  }

  async #run(signal: AbortSignal): Promise<void> {
    const { settings } = this.#state;
    try {
      await this.#definition.run(settings, {
        signal,
        show: (result) => signal.aborted || this.#update({ phase: 'running', shown: { result, settings } }),
        change: (changed) => signal.aborted || this.change(changed),
      });
      if (!signal.aborted) this.#end('done');
    } catch (error) {
      if (!signal.aborted) this.#end('failed', Problem.from(error));
    }
  }

  /** A run that ends before it has shown anything takes the earlier result away. */
  #end(phase: 'done' | 'stopped' | 'failed', problem?: Problem): void {
    this.#update({ phase, problem, shown: this.#state.phase === 'waiting' ? undefined : this.#state.shown });
  }

  #update(changed: Partial<State<Settings, Result>>): void {
    this.#state = { ...this.#state, ...changed };
    this.draw();
  }
}

export function isBusy({ phase }: State<unknown, unknown>): boolean {
  return phase === 'waiting' || phase === 'running';
}
