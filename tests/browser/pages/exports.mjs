import { init } from 'tensorprep';

await init();

export { tests } from '../../support/export-cases.mjs';
