// Working the controls of Regions while its frames arrive.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { at, control, open } from './browser.mjs';

/** Waits until the region is drawn with its centre at these hundredths of the camera's frame, of 450x300. */
async function isCentredAt(demo, x, y) {
  const isThere = (selector, expected) => {
    const corners = document
      .querySelector(selector)
      .getAttribute('d')
      .match(/-?[\d.]+(e-?\d+)?/g)
      .map(Number);
    return expected.every((centre, axis) => Math.abs((corners[axis] + corners[4 + axis]) / 2 - centre) < 2);
  };
  await demo.until(isThere, `${at('outline')} path`, [4.5 * x, 3 * y]);
}

describe('Regions follows the hand', () => {
  test('frames are drawn while a slider is dragged without a pause', async (t) => {
    const demo = await open(t, 'regions');
    await demo.shows('mask-caption', /\[300, 450\]/);
    // The slider moves on every turn of the event loop, so no frame is ever finished between two moves.
    await demo.page.$eval(control('angle'), (slider) => {
      const { port1, port2 } = new MessageChannel();
      const path = document.querySelector('[data-id=outline] path');
      controls.outlines = new Set();
      port1.onmessage = () => {
        slider.value = (slider.valueAsNumber + 7) % 180;
        slider.dispatchEvent(new Event('input', { bubbles: true }));
        if (controls.outlines.add(path.getAttribute('d')).size <= 5) port2.postMessage(null);
      };
      port2.postMessage(null);
    });
    await demo.until(() => controls.outlines.size > 5);
    assert.equal(await demo.page.$eval('[data-part=regions]', ({ dataset }) => dataset.phase), 'running');
  });

  test('the region is moved by a mouse, a finger and the keys, and its centre stays on the frame', async (t) => {
    const demo = await open(t, 'regions');
    const { keyboard, mouse, touchscreen } = demo.page;
    await demo.page.setViewport({ width: 800, height: 900 });
    await demo.shows('mask-caption', /\[300, 450\]/);
    const { left, top, width, height } = await demo.boxOf(at('pad'));
    const point = (x, y) => [left + (width * x) / 100, top + (height * y) / 100];

    await mouse.move(...point(50, 50));
    await mouse.down();
    await mouse.move(...point(30, 70));
    await isCentredAt(demo, 30, 70);
    await mouse.move(...point(110, 40));
    await mouse.up();
    await mouse.move(...point(10, 10));
    await isCentredAt(demo, 100, 40);

    for (const key of ['ArrowRight', 'ArrowLeft', 'ArrowLeft', 'ArrowDown']) await keyboard.press(key);
    await isCentredAt(demo, 96, 42);

    await touchscreen.touchStart(...point(60, 80));
    await touchscreen.touchMove(...point(40, 50));
    await touchscreen.touchMove(...point(20, 20));
    await touchscreen.touchEnd();
    await isCentredAt(demo, 20, 20);
    assert.equal(await demo.page.evaluate(() => scrollY), 0);
  });
});
