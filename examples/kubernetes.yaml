# Three toolclad replicas that share their state through PostgreSQL, for Kubernetes 1.30 or later.
#
# Build an image that has toolclad, the programs that your tools run, and your project in
# /etc/toolclad. Its toolclad.toml names the database, and the address that clients use:
#
#   [state]
#   postgres = "{_secret:state_url}"
#   [serve]
#   url = "http://toolclad.toolclad.svc:8080"
#
# Put the image's name below, and then:
#
#   kubectl create namespace toolclad
#   kubectl -n toolclad create secret generic toolclad --from-file=state_url --from-file=tokens.toml
#   kubectl -n toolclad apply -f kubernetes.yaml
#
# Clients in the cluster connect to http://toolclad.toolclad.svc:8080/mcp. For other clients, add an
# ingress that follows the rules in nginx.conf, and put its address in `url`.

# This is a StatefulSet because each replica writes its own chain of evidence to its own volume.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: toolclad
spec:
  replicas: 3
  serviceName: toolclad-replicas
  podManagementPolicy: Parallel
  selector:
    matchLabels: { app.kubernetes.io/name: toolclad }
  template:
    metadata:
      labels: { app.kubernetes.io/name: toolclad }
    spec:
      # Longer than the pause before the signal and --drain together.
      terminationGracePeriodSeconds: 80
      # The pod's own first process then collects the orphans that tools leave.
      shareProcessNamespace: true
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        # Otherwise each start would open the private evidence files to the group.
        fsGroupChangePolicy: OnRootMismatch
        # This profile usually forbids user namespaces. Calls that need the sandbox are then refused.
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: toolclad }
      containers:
        - name: toolclad
          image: example.com/your-team/toolclad:1
          workingDir: /etc/toolclad
          command: [toolclad]
          args:
            - serve
            - --http=0.0.0.0:8080
            - --allow-host=toolclad.toolclad.svc
            - --token-file=/run/toolclad/tokens.toml
            - --drain=60
          env:
            - name: HOME
              value: /tmp
            # The top of a volume belongs to root, so the evidence goes in a folder beneath it.
            - name: TOOLCLAD_EVIDENCE_DIR
              value: /var/lib/toolclad/evidence
            - name: TOOLCLAD_SECRET_STATE_URL
              valueFrom:
                secretKeyRef: { name: toolclad, key: state_url }
          ports:
            - { name: http, containerPort: 8080 }
          # Only /readyz fails while the database is away, so an outage restarts no replica.
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          lifecycle:
            # The Service needs a moment to stop sending requests to a replica that is leaving.
            preStop:
              sleep: { seconds: 5 }
          resources:
            requests: { cpu: 250m, memory: 256Mi }
            limits: { memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: evidence, mountPath: /var/lib/toolclad }
            - { name: tokens, mountPath: /run/toolclad, readOnly: true }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: tokens
          secret:
            secretName: toolclad
            items: [{ key: tokens.toml, path: tokens.toml }]
        - name: tmp
          emptyDir: {}
  volumeClaimTemplates:
    - metadata:
        name: evidence
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 10Gi }
---
# Clients use this address. It needs no session affinity.
apiVersion: v1
kind: Service
metadata:
  name: toolclad
spec:
  selector: { app.kubernetes.io/name: toolclad }
  ports:
    - { name: http, port: 8080, targetPort: http }
---
# This gives each replica a name of its own, at which Prometheus can read its /metrics.
apiVersion: v1
kind: Service
metadata:
  name: toolclad-replicas
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: { app.kubernetes.io/name: toolclad }
  ports:
    - { name: http, port: 8080, targetPort: http }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: toolclad
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: toolclad }
