import { randomInt } from 'node:crypto'
import { mkdtempSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { messageOf } from '@picomq/common'
import { type ChaosOptions, runChaos } from './run.js'

const usage =
  'Usage: npm run chaos -- [--faults N] [--wal bucket|postgres] [--routing redirect|proxy] [--seed TEXT]'

function readOptions(): ChaosOptions {
  const { values } = parseArgs({
    options: {
      faults: { type: 'string', default: '24' },
      wal: { type: 'string', default: 'bucket' },
      routing: { type: 'string', default: 'redirect' },
      seed: { type: 'string', default: String(randomInt(1e9)) },
    },
  })
  const { faults, wal, routing, seed } = values
  if (!/^[1-9]\d*$/.test(faults)) throw new Error(`--faults cannot be "${faults}"`)
  if (wal !== 'bucket' && wal !== 'postgres') throw new Error(`--wal cannot be "${wal}"`)
  if (routing !== 'redirect' && routing !== 'proxy')
    throw new Error(`--routing cannot be "${routing}"`)
  return { faults: Number(faults), wal, routing, seed }
}

const log = (line: string): void => console.log(`${new Date().toISOString().slice(11, 23)} ${line}`)

async function main(options: ChaosOptions): Promise<number> {
  log(`seed ${options.seed}, ${options.wal} WAL, ${options.routing} routing`)
  const report = await runChaos({ ...options, log })
  const { faults, fenced, acknowledged, nodeLogs } = report
  const problems = [...report.problems, ...report.slow]
  log(`${faults} faults, ${fenced} processes fenced, ${acknowledged} records acknowledged`)
  const folder = mkdtempSync(join(tmpdir(), 'picomq-chaos-'))
  for (const [index, text] of nodeLogs.entries())
    writeFileSync(join(folder, `node-${index + 1}.log`), text)
  for (const problem of problems.slice(0, 50)) log(problem)
  log(`${problems.length} problems; the nodes' logs are in ${folder}`)
  return problems.length === 0 ? 0 : 1
}

let options: ChaosOptions
try {
  options = readOptions()
} catch (error) {
  console.error(`${messageOf(error)}\n${usage}`)
  process.exit(2)
}
// After a failure, some actors may still be retrying.
process.exit(await main(options))
