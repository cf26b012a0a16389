// How each engine's decoders differ from Pillow and PyAV on the unusual files of make_photos.py. A cell is the share of
// values that differ and the largest difference. docs/sources.md shows the same table.

export const ENGINES = ['chromium', 'firefox', 'webkit'];

export const DIFFERENCES = {
  '`<img>`: JPEG, CMYK': ['49% / 1', '49% / 1', '49% / 1'],
  '`<img>`: JPEG, ICC profile': ['exact', 'exact', '67% / 62'],
  '`<img>`: JPEG, XMP rotation': ['not turned', 'not turned', 'not turned'],
  '`<img>`: PNG, ICC profile': ['exact', 'exact', '67% / 88'],
  '`<img>`: PNG, gamma 1.0': ['exact', 'exact', '100% / 72'],
  '`<img>`: PNG, EXIF rotation': ['exact', 'exact', 'not turned'],
  '`<img>`: PNG, alpha 0 to 31': ['exact', 'exact', '96% / 198'],
  '`<img>`: PNG, 16-bit grey': ['100% / 252', '100% / 252', '100% / 252'],
  '`<img>`: PNG, transparent index': ['exact', 'exact', '2% / 186'],
  '`<img>`: PNG, 16-bit colour': ['14% / 1', '14% / 1', 'exact'],
  '`<img>`: PNG, 16-bit with alpha': ['34% / 207', '14% / 1', '24% / 207'],
  '`<img>`: APNG': ['exact', 'exact', 'exact'],
  '`<img>`: APNG, own default image': ['100% / 251', '100% / 251', '100% / 251'],
  '`<img>`: GIF, transparent index': ['2% / 186', '2% / 186', '2% / 186'],
  '`<img>`: WebP, EXIF rotation': ['not turned', 'not turned', 'not turned'],
  '`<img>`: WebP, alpha 0 to 31': ['exact', 'exact', '96% / 198'],
  AVIF: ['exact', '44% / 18', 'exact'],
  'H.264, BT.709': ['exact', '96% / 6', 'exact'],
  'H.264, BT.601': ['exact', '94% / 3', 'exact'],
  'H.264, BT.709, full range': ['exact', '93% / 15', '93% / 17'],
  'H.264, untagged': ['exact', '100% / 8', 'exact'],
  'H.264, pixels of 2:1': ['exact', '96% / 6', '93% / 18'],
  'H.264, turned by 90°': ['exact', '96% / 6', '91% / 20'],
  'H.264, turned by 180°': ['exact', '96% / 6', '91% / 20'],
  'H.264, turned by 270°': ['exact', '96% / 6', '91% / 20'],
  'H.264, only BT.709 matrix': ['94% / 7', '96% / 6', 'exact'],
  'H.264, only full range': ['exact', '95% / 19', '93% / 17'],
  'VP9, untagged': ['exact', '100% / 9', 'exact'],
  'VP9, untagged, flat 33x17': ['67% / 1', '67% / 16', '67% / 1'],
  'VP9, untagged 4:4:4': ['96% / 3', '74% / 9', "`'decode'`"],
  'VP9, RGB': ['exact', 'exact', 'exact'],
};
