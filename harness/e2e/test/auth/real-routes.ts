import { adminRouter, picoRouter } from '../../../../packages/http/src/routes/index.js'

/** `METHOD pattern` for each route that the listeners' routers hold. */
export const realRoutes = new Set(
  [...picoRouter().routes, ...adminRouter({}, () => undefined).routes]
    .filter(({ method }) => method !== 'ALL')
    // The registry takes each of its routes with a final slash too.
    .map(({ method, path }) => `${method} ${path.replace(/(?<=\/_registry.*)\/$/, '')}`),
)
