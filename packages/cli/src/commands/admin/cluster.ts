import { ClientCommand } from '../../client-command.js'
import { jsonFlag } from '../../flags.js'
import { formatTable } from '../../table.js'

export default class AdminCluster extends ClientCommand {
  static override summary = "Show the cluster's identity, size and pending work"
  static override flags = { json: jsonFlag }

  async run(): Promise<void> {
    const { flags } = await this.parse(AdminCluster)
    const cluster = await this.admin(flags).cluster()
    if (flags.json) return this.printJson(cluster)
    this.print(
      formatTable([
        ['cluster', cluster.clusterId],
        ['storage id', cluster.storageId],
        ['answering node', cluster.nodeId],
        ['lease holder', cluster.leaseHolder],
        ['topics', cluster.topics],
        ['objects', cluster.objects],
        ['object bytes', cluster.objectBytes],
        ['awaiting deletion', cluster.deletionBacklog],
        ['pending transfers', cluster.pendingTransfers.length],
        ...cluster.pendingTransfers.map(({ stream, partition, toNode }) => [
          '',
          `${stream}, partition ${partition}, to node ${toNode}`,
        ]),
      ]),
    )
  }
}
