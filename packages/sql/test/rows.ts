import { layouts } from '../src/layout.js'

const samples = { text: 'x', integer: 1, boolean: false, json: {} }

/** A valid row: `null` wherever that is allowed, then `values`. */
export function row(table, values = {}) {
  const columns = Object.entries(layouts[table].columns)
  return {
    ...Object.fromEntries(columns.map(([name, kind]) => [name, samples[kind] ?? null])),
    ...values,
  }
}

const extremes = {
  text: (seed) => `${seed} '"\\N\t\r\n;-- é😀 $1 ?`,
  integer: (seed) => (seed % 2 ? -1 : 1) * (Number.MAX_SAFE_INTEGER - seed),
  boolean: (seed) => seed % 2 === 0,
  json: (seed) => ({ nul: '\0', half: '\ud800', list: [seed, null, 'a\\b\n'] }),
}

/** A row with an awkward value in every column, each different from its neighbours. */
export function awkwardRow(table) {
  const columns = Object.entries(layouts[table].columns)
  return Object.fromEntries(
    columns.map(([name, kind], index) => [name, extremes[kind.replace('?', '')](index)]),
  )
}

export const call = (backend, name, args = null) =>
  backend.commit({ calls: [{ name, args }], nowMs: 1, mark: crypto.randomUUID(), seen: [] })

export function gate() {
  let open = () => {}
  const opened = new Promise((resolve) => {
    open = resolve
  })
  return { open, opened }
}
