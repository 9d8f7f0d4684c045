output "first_task" {
  description = "Publishes a first task. It prints a message id, which `fetch` takes."
  value       = "gcloud pubsub topics publish ${local.names[local.chain.agents[0]]} --project=${var.project} --message='Build IDP for Python FastAPI apps'"
}

output "fetch" {
  description = "Waits for that run and writes its platform."
  value       = "septet fetch MESSAGE_ID --project=${var.project} -o out"
}

output "agent_urls" {
  description = "Each agent's address, for A2A."
  value       = { for agent, service in google_cloud_run_v2_service.agent : agent => service.uri }
}

output "ledger" {
  description = "The ledger's bucket."
  value       = "gs://${google_storage_bucket.ledger.name}"
}

output "repository" {
  description = "Where the image is pushed."
  value       = "${google_artifact_registry_repository.images.location}-docker.pkg.dev/${var.project}/${google_artifact_registry_repository.images.repository_id}"
}
