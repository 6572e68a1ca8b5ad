apiVersion: apps/v1
kind: Deployment
metadata:
  name: sheaf-worker
spec:
  replicas: 2
  strategy:
    type: Recreate # a new pod would wait for the GPU that an old one holds
  selector:
    matchLabels: {app.kubernetes.io/name: sheaf-worker}
  template:
    metadata:
      labels: {app.kubernetes.io/name: sheaf-worker}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 7621
        runAsGroup: 7621
        # AMD's and Intel's device files keep the node's group 'render': give its number in supplementalGroups.
        fsGroup: 7621
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
        - {key: amd.com/gpu, operator: Exists, effect: NoSchedule}
      containers:
        - name: worker
          image: sheaf
          args: [worker, --farm, /etc/sheaf/worker.key, --device, gpu]
          # A worker outlasts its coordinator's absence, so the probe asks only whether the driver answers.
          livenessProbe:
            exec:
              command: [sheaf, devices]
            periodSeconds: 120
            timeoutSeconds: 60
          resources:
            requests: {cpu: "2", memory: 8Gi}
            limits: {memory: 32Gi, nvidia.com/gpu: 1} # or amd.com/gpu, or gpu.intel.com/i915
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: key, mountPath: /etc/sheaf, readOnly: true}
            - {name: cache, mountPath: /var/cache/sheaf}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: key
          secret: {secretName: sheaf-worker-key, defaultMode: 288} # 0440
        - {name: cache, emptyDir: {sizeLimit: 30Gi}}
        - {name: tmp, emptyDir: {}}
