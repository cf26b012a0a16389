// The demo as static files under a sub-path, in one browser. Screenshots go to test-output/demo/screenshots.
import './demo/features.mjs';
import './demo/snippets.mjs';
import './demo/state-faults.mjs';
import './demo/raster-faults.mjs';
import './demo/error-faults.mjs';
import './demo/message-faults.mjs';
import './demo/memory-faults.mjs';
import './demo/input-faults.mjs';
import './demo/looks.mjs';
