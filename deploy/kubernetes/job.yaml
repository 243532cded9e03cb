# Runs the scenarios of the ConfigMap hbrun-scenarios in four pods. See docs/partitions.md.
apiVersion: batch/v1
kind: Job
metadata:
  name: hbrun
spec:
  completionMode: Indexed
  # All pods must run at the same time, so completions, parallelism and PARTITION_COUNT are equal.
  completions: 4
  parallelism: 4
  # A failed pod cannot rejoin its run. The others continue until they have dropped the tables.
  backoffLimitPerIndex: 0
  template:
    spec:
      restartPolicy: Never
      # After SIGTERM, hbrun drops its tables.
      terminationGracePeriodSeconds: 180
      automountServiceAccountToken: false
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              batch.kubernetes.io/job-name: hbrun
      containers:
        - name: hbrun
          image: registry.example.com/hbrun:1
          command: [sh, -c]
          # JOB_COMPLETION_INDEX starts at 0, and --partition at 1. Kubernetes replaces $$ with $.
          args:
            - >-
              exec hbrun run /scenarios
              --partition "$$((JOB_COMPLETION_INDEX + 1))/$PARTITION_COUNT" --run-id "$RUN_ID"
              --join-timeout 10m --timeout 1h
          env:
            - name: HBRUN_TARGET
              value: zk://zookeeper.example.com:2181
            - name: PARTITION_COUNT
              value: "4"
            - name: RUN_ID
              valueFrom:
                fieldRef:
                  fieldPath: metadata.labels['batch.kubernetes.io/controller-uid']
          resources:
            requests: {cpu: "2", memory: 2Gi}
            limits: {memory: 2Gi}
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: scenarios, mountPath: /scenarios, readOnly: true}
            - {name: temporary-files, mountPath: /tmp}
      volumes:
        - name: scenarios
          configMap: {name: hbrun-scenarios}
        - name: temporary-files
          emptyDir: {}
