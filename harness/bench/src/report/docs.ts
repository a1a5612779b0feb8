import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { availableParallelism, cpus, totalmem } from 'node:os'
import type { Results } from '../run.js'
import type { Scenario } from '../scenario.js'
import { drawChart } from './chart.js'
import { formatTables } from './tables.js'

const docs = new URL('../../../../docs/', import.meta.url)

export interface Report {
  readonly name: string
  readonly scenario: Scenario
  readonly results: Results
  readonly scale: number
  readonly runs: number
}

/** Puts `section` between the scenario's marks, or at the end of a page that has none. */
export function withSection(page: string, name: string, section: string): string {
  const [open, close] = [`<!-- bench ${name} -->`, `<!-- /bench ${name} -->`]
  const marked = `${open}\n${section}\n${close}`
  const [start, end] = [page.indexOf(open), page.indexOf(close)]
  if (start < 0 || end < start) return `${page.trimEnd()}\n\n${marked}\n`
  return page.slice(0, start) + marked + page.slice(end + close.length)
}

function provenance({ name, scale, runs }: Report): string {
  const command = `npm run bench -- ${name} --runs ${runs}${scale === 1 ? '' : ` --scale ${scale}`}`
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`
  const machine = `${availableParallelism()} cores of ${cpus()[0]?.model}, ${memory}`
  return `\`${command}\`, on ${machine}, Node ${process.versions.node}.`
}

export function writeDocs(report: Report): void {
  const { name, scenario, results } = report
  const paragraphs = [`## ${scenario.title}`, scenario.method.trim().replace(/\s+/g, ' ')]
  if (scenario.chart) {
    mkdirSync(new URL('charts', docs), { recursive: true })
    writeFileSync(new URL(`charts/${name}.svg`, docs), drawChart(results, scenario.chart))
    paragraphs.push(`![${scenario.chart}](charts/${name}.svg)`)
  }
  paragraphs.push(formatTables(scenario, results), provenance(report))
  const page = new URL(scenario.page ?? 'performance.md', docs)
  writeFileSync(page, withSection(readFileSync(page, 'utf8'), name, paragraphs.join('\n\n')))
}
