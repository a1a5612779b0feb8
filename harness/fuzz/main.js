// Runs Jazzer.js, which is libFuzzer for Node, on each parser in `targets`.
import { execFileSync, spawnSync } from 'node:child_process'
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { parseArgs } from 'node:util'

const here = fileURLToPath(new URL('.', import.meta.url))
/** The fuzzer is installed here at first use, since nothing else needs its 30 MB. */
const work = join(here, '../../node_modules/.cache/fuzz')
const jazzer = join(work, 'node_modules/@jazzer.js/core/dist/cli.js')
const known = readdirSync(join(here, 'targets')).map((file) => basename(file, '.js'))

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { minutes: { type: 'string', default: '10' } },
})
if (!(Number(values.minutes) > 0) || positionals.some((name) => !known.includes(name))) {
  console.error(`Usage: npm run fuzz -- [--minutes 10] [${known.join(' | ')}]...`)
  process.exit(2)
}

function install(command, args) {
  execFileSync(command, args, { stdio: ['ignore', 'ignore', 'inherit'] })
}

/** Jazzer's addon needs glibc 2.38. On an older system, Node runs on conda-forge's. */
function nodeCommand() {
  const glibc = process.report.getReport().header.glibcVersionRuntime
  if (glibc === undefined || Number(glibc.split('.')[1]) >= 38) return [process.execPath]
  const prefix = join(work, 'glibc')
  const libraries = join(prefix, 'x86_64-conda-linux-gnu/sysroot/lib64')
  if (!existsSync(libraries)) {
    const packages = ['sysroot_linux-64=2.39', 'libstdcxx']
    install('micromamba', ['create', '-qy', '-p', prefix, '-c', 'conda-forge', ...packages])
  }
  const loader = join(libraries, 'ld-linux-x86-64.so.2')
  return [loader, '--library-path', `${libraries}:${prefix}/lib`, process.execPath]
}

async function run(name, [command, ...args]) {
  const corpus = join(work, 'corpus', name)
  mkdirSync(corpus, { recursive: true })
  const { seeds } = await import(`./targets/${name}.js`)
  for (const [at, seed] of (await seeds()).entries()) writeFileSync(`${corpus}/seed-${at}`, seed)
  const { status } = spawnSync(
    command,
    [
      ...[...args, jazzer, join(here, 'entry.js'), corpus],
      ...['--includes=/dist/', '--excludes=node_modules', '--disableBugDetectors=.*'],
      ...['--timeout=300000', '--', '-max_len=16384', '-rss_limit_mb=1024'],
      `-artifact_prefix=${work}/${name}-`,
    ],
    { stdio: 'inherit', env: { ...process.env, FUZZ_TARGET: name, FUZZ_MINUTES: values.minutes } },
  )
  return status === 0
}

if (!existsSync(jazzer)) install('npm', ['install', '--prefix', work, '@jazzer.js/core@4.0.0'])
const node = nodeCommand()
const failed = []
for (const name of positionals.length > 0 ? positionals : known) {
  if (!(await run(name, node))) failed.push(name)
}
if (failed.length > 0) {
  console.error(`Failed: ${failed.join(', ')}. The inputs are in ${work}.`)
  process.exitCode = 1
}
