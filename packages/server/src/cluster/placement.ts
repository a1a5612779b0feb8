import type { IncarnationRow } from '@picomq/metadata'

/**
 * Picks a node by rendezvous hashing, by weight: every node that sees the same nodes picks
 * the same one, and a node that comes or goes changes only its own share.
 */
export function place<Node extends Pick<IncarnationRow, 'nodeId' | 'weight'>>(
  nodes: readonly Node[],
  stream: { name: string; partition: number },
): Node | undefined {
  if (nodes.length === 1) return nodes[0]
  // If every node is draining, somebody still has to serve.
  const allDraining = nodes.every(({ weight }) => weight === 0)
  const streamHash = hashText(`${stream.partition}${stream.name}`)
  let best: Node | undefined
  let bestScore = 0
  for (const node of nodes) {
    const draw = (mix(streamHash ^ mix(node.nodeId + 1)) + 0.5) / 2 ** 32
    const score = (allDraining ? 1 : node.weight) / -Math.log(draw)
    if (score > bestScore) [best, bestScore] = [node, score]
  }
  return best
}

/** FNV-1a. */
function hashText(text: string): number {
  let hash = 0x811c9dc5
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193)
  return hash
}

/** MurmurHash3's finaliser. */
function mix(value: number): number {
  const once = Math.imul(value ^ (value >>> 16), 0x85ebca6b)
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35)
  return (twice ^ (twice >>> 16)) >>> 0
}
