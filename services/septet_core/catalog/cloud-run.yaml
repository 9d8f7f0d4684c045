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
    pins:
      # The first with write-only arguments.
      terraform: ">= 1.11"
      google_provider: "~> 7.33"
