resource "google_cloud_run_v2_service" "agent" {
  for_each = local.agents

  name                = local.names[each.key]
  location            = var.region
  deletion_protection = false
  # Pub/Sub and Eventarc in this project count as internal. Either way, IAM decides who gets in.
  ingress = length(var.a2a_callers) > 0 ? "INGRESS_TRAFFIC_ALL" : "INGRESS_TRAFFIC_INTERNAL_ONLY"

  template {
    service_account = google_service_account.agent[each.key].email
    timeout         = "${local.request_seconds}s"
    # A step is bound by the CPU, so more at once would only wait for one another.
    max_instance_request_concurrency = 4

    scaling {
      min_instance_count = 0
      max_instance_count = var.max_instances
    }

    containers {
      image = var.image
      args  = [each.key]

      resources {
        limits            = { cpu = "1", memory = "2Gi" }
        cpu_idle          = true
        startup_cpu_boost = true
      }

      dynamic "env" {
        for_each = {
          GOOGLE_CLOUD_PROJECT        = var.project
          SEPTET_LEDGER               = "gs://${google_storage_bucket.ledger.name}"
          OTEL_EXPORTER_OTLP_ENDPOINT = "https://telemetry.googleapis.com"
        }
        content {
          name  = env.key
          value = env.value
        }
      }

      dynamic "env" {
        for_each = var.model_access == "key" ? [var.model_key] : []
        content {
          name = env.value.variable
          value_source {
            secret_key_ref {
              secret  = env.value.secret
              version = env.value.version
            }
          }
        }
      }

      startup_probe {
        period_seconds    = 1
        timeout_seconds   = 1
        failure_threshold = 120
        http_get {
          path = "/health"
        }
      }
    }
  }

  depends_on = [google_secret_manager_secret_iam_member.model_key]
}
