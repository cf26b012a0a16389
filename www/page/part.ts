// A part is one tab of the demo. It has one state, from which its controls, code, result and error are all drawn, and
// only its latest run may write to that.
import { Problem } from '../problem.js';
import { Section } from './section.js';
import { load, save } from './storage.js';

export interface State<Settings, Result> {
  /** What the controls hold, each under its control's name, and the files that were chosen. */
  settings: Settings;
  /**
   * The progress of the latest run. While it is `waiting`, the previous run's result is shown dimmed. A part that is
   * out of view with work to do is `paused`, and runs when it is entered.
   */
  phase: 'paused' | 'waiting' | 'running' | 'done' | 'cancelled' | 'failed';
  /** A result stays with the settings that made it, so that its code and captions cannot be those of another. */
  shown?: { result: Result; settings: Settings; code?: string };
  problem?: Problem;
}

/** What a run can do to its part. Once it ends or is replaced, `signal` is aborted and the rest do nothing. */
export interface Run<Settings, Result> {
  signal: AbortSignal;
  show(result: Result): void;
  change(settings: Partial<Settings>): void;
  /** Takes up the settings as they are now. Later results are shown with those. */
  follow(): Settings;
}

/** The settings, work and drawing that are specific to one part. */
export interface PartDefinition<Settings extends object, Result> {
  name: string;
  usesCamera?: boolean;
  /** Whether its run takes up changed settings by `follow`. Any other is started anew by each change. */
  followsSettings?: boolean;
  settings: Settings;
  /** The controls that a reload puts back as they were at first. All others keep their values. */
  unsaved?: (keyof Settings)[];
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

export class Part<Settings extends object, Result> {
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
    this.#section = new Section(name);
    this.#state = { settings: { ...settings, ...this.#savable(load(name)) }, phase: 'paused' };
    this.#section.onInput((field, value) => this.change({ [field]: value } as Partial<Settings>));
    this.#section.onButton((button) => (button === 'again' ? this.restart() : buttons?.[button](this)));
    if (takeFile) this.#section.onFiles((files) => this.change(Object.assign({}, ...files.map(takeFile))));
  }

  enter(): void {
    this.#section.root.hidden = false;
    if (this.usesCamera || this.#state.phase === 'paused') this.restart();
    else this.draw();
  }

  leave(): void {
    this.#stop('paused');
    this.#section.root.hidden = true;
  }

  change(changed: Partial<Settings>): void {
    const settings = { ...this.#state.settings, ...changed };
    this.#state = { ...this.#state, settings };
    if (this.#section.root.hidden) this.#update({ phase: 'paused' });
    else if (this.#definition.followsSettings && isBusy(this.#state)) this.draw();
    else this.restart();
    save(this.name, this.#savable(settings));
  }

  restart(): void {
    this.#latest?.abort();
    this.#latest = new AbortController();
    this.#update({ phase: 'waiting', problem: undefined });
    void this.#run(this.#latest.signal);
  }

  cancel(): void {
    this.#stop('cancelled');
  }

  draw(): void {
    const [section, { settings, phase, shown, problem }] = [this.#section, this.#state];
    section.keepingFocus(() => {
      section.drawSettings(settings);
      this.#definition.drawControls?.(section, this.#state);
      section.drawPhase(phase, { hasResult: Boolean(shown), isBehind: shown?.settings !== settings });
      section.drawCode(shown?.code);
      if (shown && shown !== this.#drawn) this.#definition.drawResult(section, shown.result, shown.settings);
      section.drawProblem(problem);
    });
    this.#drawn = shown;
  }

  /** Those of `values` that the controls can hold, which leaves out files, and whatever is stale or damaged. */
  #savable(values: object): Partial<Settings> {
    const { settings, unsaved = [] } = this.#definition;
    const entries = Object.entries(values).filter(([key, value]) => {
      const name = key as keyof Settings;
      return typeof value === typeof settings[name] && !unsaved.includes(name) && this.#section.canHold(key, value);
    });
    return Object.fromEntries(entries) as Partial<Settings>;
  }

  async #run(signal: AbortSignal): Promise<void> {
    let { settings } = this.#state;
    try {
      await this.#definition.run(settings, {
        signal,
        show: (result) => signal.aborted || this.#show(result, settings),
        change: (changed) => signal.aborted || this.change(changed),
        follow: () => (settings = this.#state.settings),
      });
      if (!signal.aborted) this.#end('done');
    } catch (error) {
      if (signal.aborted) return;
      // The settings that failed may have been changed since.
      if (settings === this.#state.settings) this.#end('failed', Problem.from(error));
      else this.restart();
    }
  }

  #show(result: Result, settings: Settings): void {
    this.#update({ phase: 'running', shown: { result, settings, code: this.#definition.code(settings, result) } });
  }

  #stop(phase: 'paused' | 'cancelled'): void {
    if (isBusy(this.#state)) this.#end(phase);
  }

  /** A run that ends before it has shown anything takes the earlier result away. */
  #end(phase: State<Settings, Result>['phase'], problem?: Problem): void {
    this.#latest?.abort();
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
