{{/* What selects every pod of the release. */}}
{{- define "keystone.labels" -}}
app.kubernetes.io/name: keystone
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* A pod up to its one container's arguments. Takes `root` and `process`. */}}
{{- define "keystone.pod" -}}
{{- $values := .root.Values -}}
{{- $archive := $values.archive -}}
{{- $archives := has "attribution-worker" (.process.services | default list) -}}
{{- if and $archive.url (or $archive.existingClaim (not (contains "://" $archive.url))) -}}
{{- fail "Set archive.url to a bucket, or archive.existingClaim for a folder, and not both." -}}
{{- end -}}
automountServiceAccountToken: false
{{- /* A Service named keystone would otherwise set KEYSTONE_PORT. */}}
enableServiceLinks: false
imagePullSecrets: {{ toJson $values.image.pullSecrets }}
nodeSelector: {{ toJson .process.nodeSelector }}
tolerations: {{ toJson .process.tolerations }}
securityContext:
  runAsNonRoot: true
  runAsUser: 1000
  runAsGroup: 1000
  fsGroup: 1000
  seccompProfile: { type: RuntimeDefault }
volumes:
  - { name: data, emptyDir: {} }
  - { name: tmp, emptyDir: {} }
  {{- if and $archives $archive.existingClaim }}
  - { name: archive, persistentVolumeClaim: { claimName: {{ quote $archive.existingClaim }} } }
  {{- end }}
  {{- range .process.volumes }}
  - {{ toJson . }}
  {{- end }}
containers:
  - name: keystone
    image: "{{ $values.image.repository }}:{{ $values.image.tag | default .root.Chart.AppVersion }}"
    imagePullPolicy: {{ $values.image.pullPolicy }}
    resources: {{ toJson .process.resources }}
    securityContext:
      allowPrivilegeEscalation: false
      readOnlyRootFilesystem: true
      capabilities: { drop: [ALL] }
    volumeMounts:
      - { name: data, mountPath: /data }
      - { name: tmp, mountPath: /tmp }
      {{- if and $archives $archive.existingClaim }}
      - { name: archive, mountPath: /archive }
      {{- end }}
      {{- range .process.volumeMounts }}
      - {{ toJson . }}
      {{- end }}
    envFrom:
      - secretRef: { name: {{ quote $values.existingSecret }} }
    env:
      {{- /* Named, so that a pod does not start without them. */}}
      {{- range list "KEYSTONE_DATABASE_URL" "KEYSTONE_SECRET" }}
      - name: {{ . }}
        valueFrom:
          secretKeyRef: { name: {{ quote $values.existingSecret }}, key: {{ . }} }
      {{- end }}
      - name: POD_IP
        valueFrom:
          fieldRef: { fieldPath: status.podIP }
      - name: KEYSTONE_ADVERTISE_URL
        value: http://$(POD_IP):4680
      - name: KEYSTONE_PUBLIC_URL
        value: {{ required "Set publicUrl to the address by which people reach Keystone." $values.publicUrl | quote }}
      {{- if and $archives (or $archive.url $archive.existingClaim) }}
      - { name: KEYSTONE_ARCHIVE, value: {{ $archive.url | default "/archive" | quote }} }
      - { name: KEYSTONE_ARCHIVE_REGION, value: {{ quote $archive.region }} }
      - { name: KEYSTONE_ARCHIVE_AFTER_DAYS, value: {{ quote $archive.afterDays }} }
      {{- end }}
      {{- /* Helm would print a large number as 1e+06. */}}
      {{- range $name, $value := $values.settings }}
      - name: {{ $name }}
        value: {{ kindIs "string" $value | ternary $value (toJson $value) | quote }}
      {{- end }}
{{- end }}
