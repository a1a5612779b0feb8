// What Jazzer loads. Time is counted on the processor, so a busy machine neither shortens a run
// nor passes for a hang.
const { FUZZ_TARGET: name, FUZZ_MINUTES: minutes } = process.env
const target = await import(`./targets/${name}.js`)

const inputSecondsMax = 3

function cpuSeconds() {
  const { user, system } = process.cpuUsage()
  return (user + system) / 1e6
}

const start = cpuSeconds()
let now = start
let inputs = 0
let stopping = false

export async function fuzz(data) {
  const before = now
  await target.fuzz(Buffer.from(data))
  now = cpuSeconds()
  // The first comes after the fuzzer's own start.
  if (inputs++ > 0 && now - before > inputSecondsMax) {
    throw new Error(`an input took ${now - before} s`)
  }
  if (stopping || now - start < minutes * 60) return
  stopping = true
  console.log(`${name}: no fault in ${inputs} inputs and ${Math.round(now - start)} s of CPU time`)
  process.kill(process.pid, 'SIGINT')
}
