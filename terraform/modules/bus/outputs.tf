output "topics" {
  description = "Each agent's topic."
  value       = { for agent, topic in google_pubsub_topic.agent : agent => "projects/${var.project}/topics/${topic.name}" }
}

output "results_topic" {
  description = "The topic of the outcomes."
  value       = "projects/${var.project}/topics/${google_pubsub_topic.end["results"].name}"
}

output "dead_letter_topic" {
  description = "The topic of the messages that were given up."
  value       = "projects/${var.project}/topics/${google_pubsub_topic.end["dead_letters"].name}"
}

output "pull_subscriptions" {
  description = "The names of the subscriptions to those two."
  value       = { for key, subscription in google_pubsub_subscription.end : key => subscription.name }
}

output "push_subscriptions" {
  description = "The name of each agent's push subscription."
  value       = { for agent, subscription in google_pubsub_subscription.push : agent => subscription.name }
}
