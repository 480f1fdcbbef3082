# Wakes what Sleep Cycles has left asleep well past its wake time, and lifts its cordons.
# Each patch holds only for the version that was read. One that fails is tried at the next run.
set -uf
status=0
cutoff=$(( $(date +%s) - OVERDUE_SECONDS ))
overdue="sleep-cycles/state,sleep-cycles/instance=$INSTANCE,sleep-cycles/wake-by<$cutoff"
no_marks='"sleep-cycles/state":null,"sleep-cycles/replicas":null,"sleep-cycles/asleep-replicas":null,"sleep-cycles/pods":null,"sleep-cycles/wake-by":null,"sleep-cycles/instance":null'

# A line for each: namespace, name, version, count, pause or suspension, saved count or record, count we left, and who owns which field of the spec.
sleeper='{{range .items}}{{.metadata.namespace}} {{.metadata.name}} {{.metadata.resourceVersion}}
{{- $count := or .spec.replicas .spec.suspend}}{{if .spec.scaleTargetRef}}{{$count = "-"}}
{{- with .metadata.annotations}}{{$count = or (index . "autoscaling.keda.sh/paused-replicas") "-"}}{{end}}{{end}} {{or $count 0}}
{{- $saved := index .metadata.labels "sleep-cycles/replicas"}}
{{- if not $saved}}{{with .metadata.annotations}}{{$saved = index . "sleep-cycles/restore"}}{{end}}{{end}}
{{- " "}}{{or $saved "-"}} {{or (index .metadata.labels "sleep-cycles/asleep-replicas") 0}}
{{- range .metadata.managedFields}}{{if and (ne .manager "sleep-cycles") (not .subresource)}}
{{- range $field, $_ := index .fieldsV1 "f:spec"}}{{if eq $field "f:replicas"}} deployed{{end}}{{end}}{{end}}{{end}}{{"\n"}}{{end}}'
cordon='{{range .items}}{{$node := .}}{{range $key, $mark := .metadata.annotations}}{{if eq $key "sleep-cycles/cordoned"}}
{{- $node.metadata.name}} {{$node.metadata.resourceVersion}} {{$mark}}
{{- range $node.metadata.managedFields}}{{if eq .manager "sleep-cycles"}}
{{- range $field, $_ := index .fieldsV1 "f:spec"}}{{if eq $field "f:unschedulable"}} ours{{end}}{{end}}{{end}}{{end}}{{"\n"}}{{end}}{{end}}{{end}}'
managers='{{range $index, $entry := .metadata.managedFields}}{{if eq .manager "sleep-cycles"}}{{$index}} {{else if eq .operation "Apply"}}applied {{end}}{{end}}'

patch() {
  kubectl patch --field-manager=sleep-cycles "$@" || { status=1; return 1; }
}

# Gives up our fields, or the next server-side apply would conflict with us.
release() {
  case $3 in *applied*) ;; *) return ;; esac
  operations=
  for index in $3; do
    [ "$index" = applied ] && continue
    entry="/metadata/managedFields/$index"
    operations="{\"op\":\"test\",\"path\":\"$entry/manager\",\"value\":\"sleep-cycles\"},{\"op\":\"remove\",\"path\":\"$entry\"}${operations:+,}$operations"
  done
  [ -z "$operations" ] || patch "$2" -n "$1" --type=json -p "[$operations]" > /dev/null
}

wake() {
  kind=$1 namespace=$2 name=$3 version=$4 count=$5 saved=$6 left=$7 deployed=${8:-}
  annotations='"sleep-cycles/restore":null' spec=
  case $kind in
    cronjobs.*)
      # Or it would run the job that it missed, at once.
      [ "$count" != true ] || version=$(patch "$kind/$name" -n "$namespace" --subresource=status --type=merge -o 'jsonpath={.metadata.resourceVersion}' \
        -p "{\"metadata\":{\"resourceVersion\":\"$version\"},\"status\":{\"lastScheduleTime\":\"$(date -u +%Y-%m-%dT%H:%M:%SZ)\"}}") || return
      spec='"suspend":false' ;;
    daemonsets.*) spec='"template":{"spec":{"nodeSelector":{"sleep-cycles/asleep":null}}}' ;;
    scaledobjects.*)
      case $count$saved in -* | *'paused-replicas":{"set":"'*'}}') ;; *) echo "$kind $namespace/$name has lost its record" >&2; return 1 ;; esac
      pause=null
      case $saved in *'"was":"'[0-9]*) pause="\"$(echo "${saved##*was}" | tr -cd 0-9)\"" ;; esac
      # A pause that someone has changed since is theirs.
      case $saved in *"\"set\":\"$count\""*) annotations="$annotations,\"autoscaling.keda.sh/paused-replicas\":$pause" ;; esac ;;
    *)
      # A count that someone has set since stands in for one that is lost.
      case $saved in *[!0-9]* | 0) [ "$count" -gt "$left" ] 2> /dev/null && saved=$count ;; esac
      case $saved$left in *[!0-9]* | 00) echo "$kind $namespace/$name has lost its saved count" >&2; return 1 ;; esac
      # A deploy's count replaces the saved one; a write through scale never lowers it.
      if [ "$count" -eq "$left" ] || { [ -z "$deployed" ] && [ "$count" -lt "$saved" ]; }; then spec="\"replicas\":$saved"; fi ;;
  esac
  owners=$(patch "$kind/$name" -n "$namespace" --type=merge -o "go-template=$managers" \
    -p "{\"metadata\":{\"resourceVersion\":\"$version\",\"labels\":{$no_marks},\"annotations\":{$annotations}},\"spec\":{$spec}}") || return
  echo "Woke $kind $namespace/$name"
  woken=true
  release "$namespace" "$kind/$name" "$owners"
}

sleepers=
for kind in $KINDS; do
  # KEDA and Argo Rollouts may not be installed.
  if found=$(kubectl get "$kind" -A -l "$overdue" -o "go-template=$sleeper" 2> "$HOME/error"); then
    [ -z "$found" ] || sleepers="$sleepers$(echo "$found" | sed "s/^/$kind /")
"
  elif ! grep -q "doesn't have a resource type" "$HOME/error"; then
    cat "$HOME/error" >&2
    status=1
  fi
done

woken=
while read -r line; do
  [ -z "$line" ] || wake $line || status=1
done <<END
$sleepers
END

# Unless something needed waking, the backend may be at work, so only a cordon that it should have lifted goes.
if [ -n "$CORDON_SECONDS" ]; then
  expired=$(date -u -d "@$(( cutoff - CORDON_SECONDS ))" +%Y%m%d%H%M%S)
  cordons=$(kubectl get nodes -o "go-template=$cordon") || status=1
  while read -r node version mark ours; do
    case $mark in *"\"instance\":\"$INSTANCE\""*) ;; *) continue ;; esac
    since=$(echo "${mark##*\"time\":}" | tr -cd 0-9 | cut -c1-14)
    [ -n "$woken" ] || [ "${since:-0}" -lt "$expired" ] || continue
    patch "node/$node" --type=merge \
      -p "{\"metadata\":{\"resourceVersion\":\"$version\",\"annotations\":{\"sleep-cycles/cordoned\":null}},\"spec\":{${ours:+\"unschedulable\":null}}}"
  done <<END
$cordons
END
fi

exit $status
