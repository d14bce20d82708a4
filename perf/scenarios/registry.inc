// Lists the functions that return workloads, in the order in which they run.

ESMARK_WORKLOADS(OwnProteinWorkloads)
ESMARK_WORKLOADS(ThroughputWorkloads)
ESMARK_WORKLOADS(TokenizerWorkloads)
ESMARK_WORKLOADS(StartUpWorkloads)
ESMARK_WORKLOADS(BatchWorkloads)
ESMARK_WORKLOADS(LatencyWorkloads)
ESMARK_WORKLOADS(ServerWorkloads)
ESMARK_WORKLOADS(SweepWorkloads)
ESMARK_WORKLOADS(PipelineWorkloads)
