title: Bucket
aliases: [object storage, object store, blob storage, s3, amazon s3, aws s3, cloud storage, gcs, minio, seaweedfs]
order: 7
note: runs locally as SeaweedFS, which speaks the S3 protocol
role: storage
name_suffix: bucket
outputs:
  url: {variable: BUCKET_URL}
access: [write, read]
remote_ports: [443]

server:
  local_only: true
  port: 8333
  url: s3://{user}:{password}@{host}:{port}/{database}?tls=off
  # With the prefix, every name is long enough for S3.
  database_name: bucket-{name}
  # From 4.12 to 4.20, its parts reconnect to each other as they start, and a race there can keep a core busy until it stops.
  image: chrislusf/seaweedfs:4.21
  data_dir: /data
  user: seaweed
  user_id: 1000
  environment:
    AWS_ACCESS_KEY_ID: "{user}"
    AWS_SECRET_ACCESS_KEY: "{password}"
  # With an empty key it would let anyone in. Its other servers ask for none, so they listen on loopback alone.
  entrypoint:
    - sh
    - -c
    - >-
      : "${AWS_SECRET_ACCESS_KEY:?run ./idp init}";
      exec weed server -dir=/data -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false
      -master.raftHashicorp -master.electionTimeout=1s -master.volumeSizeLimitMB=1024 -volume.max=100
      -volume.preStopSeconds=0 -s3 -s3.ip.bind=0.0.0.0 -s3.port.iceberg=0 -metricsIp=0.0.0.0 -metricsPort=9327
  # The check also creates the bucket if it is missing, so that a service that waits for the server finds it.
  healthcheck:
    - CMD-SHELL
    - >-
      curl -sf http://127.0.0.1:{port}/healthz &&
      bucket=http://127.0.0.1:8888/buckets/{database} &&
      { curl -sf -o /dev/null "$bucket?metadata=true" || curl -sf -X POST $bucket/; }
  shell: [sh, -c, 'echo "Try: fs.ls -l /buckets/{database}"; exec weed shell -master=127.0.0.1:9333']
  exporter:
    port: 9327
    up: up
    load: rate(SeaweedFS_s3_request_total[5m])
    load_title: requests a second

# After a change to the Go packages, run `make go-modules`.
clients:
  python:
    boto3: 1.45.9
    google-cloud-storage: 3.18.2
  node:
    "@aws-sdk/client-s3": 3.1194.0
    "@google-cloud/storage": 9.0.0
  go:
    cloud.google.com/go/storage: v1.72.0
    github.com/aws/aws-sdk-go-v2: v1.51.2
    github.com/aws/aws-sdk-go-v2/config: v1.34.3
    github.com/aws/aws-sdk-go-v2/credentials: v1.22.3
    github.com/aws/aws-sdk-go-v2/service/s3: v1.119.3
    google.golang.org/api: v0.319.0
  java:
    com.google.api-client:google-api-client: 2.9.4
    com.google.apis:google-api-services-storage: v1-rev20261107-2.9.2
    com.google.auth:google-auth-library-oauth2-http: 1.61.0
    software.amazon.awssdk:s3: &aws 2.61.7
    # Without it, the default credentials would leave out a pod's own role.
    software.amazon.awssdk:sts: *aws
