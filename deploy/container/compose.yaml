# A coordinator, and a worker for this machine or any other. docs/deploying.md gives the commands.
name: sheaf

x-sheaf: &sheaf
  image: ${SHEAF_IMAGE:-sheaf}
  build:
    context: ../..
    dockerfile: deploy/container/Containerfile
    args: {DRIVERS: "${SHEAF_DRIVERS:-}"}
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-worker: &worker
  <<: *sheaf
  # A worker that cannot reach its GPU ends with the reason, and does not carry on with the CPU.
  command: [worker, --farm, /run/secrets/worker.key, --device, gpu]
  # The owner of worker.key, which keeps its mode inside the container.
  user: ${SHEAF_USER:-1000}
  uts: host
  secrets: [worker.key]
  volumes: ["cache:/var/cache/sheaf"]

services:
  coordinator:
    <<: *sheaf
    command: [coordinator, --dir, /var/lib/sheaf, --advertise, "${SHEAF_HOST:-coordinator}", --http, "*:7622"]
    ports: ["7621:7621", "127.0.0.1:7622:7622"]
    volumes: ["farm:/var/lib/sheaf"]
    healthcheck:
      test: [CMD, sheaf, status, --farm, /var/lib/sheaf/admin.key, --connect, "127.0.0.1:7621"]
      interval: 10s

  worker:
    <<: *worker
    profiles: [gpu]
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: all, capabilities: [gpu]}]

  # Device files keep the host's group, which only its number names in a container.
  intel-worker:
    <<: *worker
    profiles: [intel]
    devices: [/dev/dri]
    group_add: ["${SHEAF_RENDER_GROUP:-video}"]

  amd-worker:
    <<: *worker
    profiles: [amd]
    devices: [/dev/dri, /dev/kfd]
    group_add: ["${SHEAF_RENDER_GROUP:-video}"]

  cpu-worker:
    <<: *worker
    command: [worker, --farm, /run/secrets/worker.key, --device, cpu]
    profiles: [cpu]

secrets:
  worker.key:
    file: worker.key

volumes:
  farm:
  cache:
