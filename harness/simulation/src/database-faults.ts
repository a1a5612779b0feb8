import type { Cluster, Node } from './world/cluster.js'
import type { Database } from './world/database.js'
import type { Random } from './world/random.js'

/** How many lone nodes, each with a copy of the database, may fight over the bucket. */
const lonersMax = 3

export type Fault = (node: Node) => unknown

/** Faults that leave the database without what it has acknowledged, or that make two of it. */
export function databaseFaults(cluster: Cluster, random: Random): Record<string, Fault> {
  const { scheduler } = cluster
  const snapshot = ({ process, service }: Node): void => {
    const admin = service && cluster.sessionOn(service).admin
    process.defer(() => admin?.snapshot().catch(() => {}))
  }
  const replace = async (node: Node, lost: number): Promise<void> => {
    const old = node.link.database
    const database = await cluster.copyOf(old, lost)
    for (const user of cluster.nodes.filter(({ link }) => link.database === old)) {
      user.link.database = database
      // A file is replaced while its node is down, and a server under the nodes that use it.
      if (!cluster.shared) cluster.kill(user, random.int(10, 300))
    }
  }
  /** Some go on with the original, and the others with a copy. Gives one of those. */
  const split = (victim: Node, copy: Database): Node => {
    if (!cluster.shared) return cluster.nodes.length < lonersMax ? cluster.add(copy) : victim
    const others = cluster.nodes.filter((node) => node !== victim)
    for (const { link } of others) link.database = copy
    return random.pick(others)
  }
  const someCommits = (): number => random.pick([0, 1, 2, random.int(3, 30), random.int(30, 300)])

  return {
    snapshot,
    'lose the database': (node) => replace(node, Infinity),
    'roll the database back': (node) => replace(node, someCommits()),
    'copy the database': async (node) => {
      split(node, await cluster.copyOf(node.link.database, random.pick([0, someCommits()])))
    },
    // The original sleeps until the journal has been collected past the key that it would write next.
    'copy the database, and collect the journal': async (node) => {
      const rival = split(node, await cluster.copyOf(node.link.database, 0))
      const forMs = random.int(1000, 3500)
      node.process.freeze(forMs, () => random.int(0, 20))
      for (const share of [0.3, 0.7, 0.9]) scheduler.after(share * forMs, () => snapshot(rival))
    },
  }
}
