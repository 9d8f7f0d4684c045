targets:
  cloud-run:
    title: Cloud Run
    aliases: [cloudrun]
    on_google: true
    needs: [project, region]
    scales_to_zero: true
    managed:
      postgres: Cloud SQL
      mysql: Cloud SQL
      redis: Memorystore
