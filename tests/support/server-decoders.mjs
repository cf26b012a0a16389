// Importing this registers the decoders of @mediabunny/server, from the peers.
import { register } from 'node:module';

register('./one-mediabunny.mjs', import.meta.url);
// By its path, since the root cannot resolve its name. Its CommonJS build would load another mediabunny.
const server = await import('../peers/node_modules/@mediabunny/server/dist/bundles/mediabunny-server.mjs');
server.registerMediabunnyServer();
