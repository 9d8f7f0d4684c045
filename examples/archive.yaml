# Two services that share a volume, and a second process from one image.
name: archive
targets: [kubernetes]

environments:
  production: {cluster: office, registry: ghcr.io/example/archive}

services:
  uploads:
    description: Takes scanned documents
    owner: team-records
    uses: [db]
    volumes: {scans: /data/scans}
  indexer:
    runtime: python
    kind: worker
    description: Reads the text of new scans
    owner: team-records
    uses: [db]
    env: {INTERVAL_SECONDS: 10}
    volumes: {scans: /data/scans}
    processes:
      full:
        command: python -m app
        env: {INTERVAL_SECONDS: 86400, SCOPE: all}

resources:
  db: {type: postgres}
