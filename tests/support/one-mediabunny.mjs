// A module hook. A user's install has one mediabunny, but here the peers have a copy of their own, in which
// @mediabunny/server would register its decoders. This gives every importer the root's copy, which the package uses.
export const resolve = (specifier, context, next) =>
  next(specifier, specifier === 'mediabunny' ? { ...context, parentURL: import.meta.url } : context);
