export { randperm, subset, type Dataset } from './dataset.js';
export { imageFolder, type FolderEntry, type FolderOptions, type ImageFolder } from './folder.js';
export { DataLoader, type LoaderOptions } from './loader.js';
export { stack, unstack, type Batch } from './stack.js';
export { trainValLoaders, type TrainValOptions } from './train-val.js';
