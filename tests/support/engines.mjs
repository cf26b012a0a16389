// Three browser engines behind one interface: `goto(url)`, `evaluate(expression)` and `close()`.
import { spawn } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import puppeteer from 'puppeteer-core';
import { locate } from '../../scripts/setup/browsers.mjs';

const TIMEOUT = 900_000;

export const FAKE_CAMERA = ['--use-fake-device-for-media-stream', '--use-fake-ui-for-media-stream'];
/** A software adapter. It proves results, not speed. */
export const SOFTWARE_WEBGPU = [
  '--enable-unsafe-webgpu',
  '--use-webgpu-adapter=swiftshader',
  '--enable-features=Vulkan',
  '--use-vulkan=swiftshader',
  '--use-angle=swiftshader',
];

async function drive(options) {
  const browser = await puppeteer.launch({ protocolTimeout: TIMEOUT, ...options });
  const page = await browser.newPage();
  return {
    page,
    version: await browser.version(),
    goto: (url) => page.goto(url),
    evaluate: (expression) => page.evaluate(expression),
    close: () => browser.close(),
  };
}

/** `options` are more of those that puppeteer launches it with. */
export function chromium(flags = FAKE_CAMERA, options = {}) {
  const quiet = ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic'];
  // The address bar's menus are web pages, which load at each launch.
  const lean = '--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup';
  const sandbox = process.getuid?.() === 0 ? ['--no-sandbox'] : [];
  return drive({
    executablePath: locate('chromium'),
    args: [...quiet, lean, '--no-first-run', ...sandbox, ...flags],
    ...options,
  });
}

/** Firefox's own compiler of shaders, over Mesa's software driver where there is no GPU. */
export const FIREFOX_WEBGPU = { 'dom.webgpu.enabled': true, 'gfx.webgpu.ignore-blocklist': true };

export function firefox(prefs = {}) {
  const off = [
    'network.captive-portal-service.enabled',
    'network.connectivity-service.enabled',
    'toolkit.telemetry.enabled',
    'datareporting.policy.dataSubmissionEnabled',
    'app.update.enabled',
    'app.normandy.enabled',
    'extensions.update.enabled',
    'media.gmp-manager.updateEnabled',
    'dom.push.connection.enabled',
    // These load pages and start processes that no test uses, which nearly doubles the cost of a launch.
    'browser.newtab.preload',
    'browser.newtabpage.enabled',
    'dom.ipc.processPrelaunch.enabled',
    'extensions.webextensions.remote',
  ];
  const extraPrefsFirefox = {
    ...Object.fromEntries(off.map((name) => [name, false])),
    'extensions.enabledScopes': 0,
    'media.navigator.streams.fake': true,
    'media.navigator.permission.disabled': true,
    'media.autoplay.default': 0,
    // Web Audio does not start without a sound output.
    'media.cubeb.force_mock_context': true,
    ...prefs,
  };
  return drive({ browser: 'firefox', executablePath: locate('firefox'), extraPrefsFirefox });
}

export async function freePort() {
  const server = createServer();
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** Waits up to `seconds` for a server that is starting. */
export async function reachable(url, seconds = 60) {
  for (const deadline = Date.now() + seconds * 1000; Date.now() < deadline; await sleep(200)) {
    if (await fetch(url).catch(() => null)) return;
  }
  throw new Error(`${url} did not come up`);
}

/** With `gl: false`, bitmaps and canvases are drawn without OpenGL. */
export async function webkit({ gl = true } = {}) {
  const port = await freePort();
  const args = ['--auto-servernum', locate('webkit'), `--port=${port}`, '--host=127.0.0.1'];
  const env = gl ? process.env : { ...process.env, WEBKIT_DISABLE_COMPOSITING_MODE: '1' };
  // Detached, so that the driver, the browser and their X server form one process group to end.
  const driver = spawn(locate('xvfb'), args, { env, detached: true, stdio: 'ignore' });
  const send = async (method, path, body) => {
    const response = await fetch(`http://127.0.0.1:${port}${path}`, { method, body: body && JSON.stringify(body) });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`WebKit: ${value.error}: ${value.message}`);
    return value;
  };
  try {
    await reachable(`http://127.0.0.1:${port}/status`);
    const folders = ['/usr/libexec', ...readdirSync('/usr/lib').map((folder) => `/usr/lib/${folder}`)];
    const binary = folders.map((folder) => `${folder}/webkit2gtk-4.1/MiniBrowser`).find(existsSync);
    const options = { binary, args: ['--automation', '--enable-mock-capture-devices=true', '--autoplay-policy=allow'] };
    const alwaysMatch = { 'webkitgtk:browserOptions': options, timeouts: { script: TIMEOUT } };
    const { sessionId, capabilities } = await send('POST', '/session', { capabilities: { alwaysMatch } });
    const session = `/session/${sessionId}`;
    return {
      version: `WebKitGTK/${capabilities.browserVersion}`,
      goto: (url) => send('POST', `${session}/url`, { url }),
      evaluate: (expression) => send('POST', `${session}/execute/sync`, { script: `return ${expression}`, args: [] }),
      close: () => send('DELETE', session).finally(() => process.kill(-driver.pid)),
    };
  } catch (error) {
    process.kill(-driver.pid);
    throw error;
  }
}

export const engines = { chromium, firefox, webkit };
