#!/usr/bin/env bash
# Trains the builtin detector. See training/README.md.
set -euo pipefail

if [ $# -lt 5 ]; then
  echo "Usage: [FROM=MODEL_FOLDER] $0 DATA WORK OUT APPLICATIONS FOLDER_OF_PACKAGES..." >&2
  exit 2
fi
data=$1 work=$2 out=$3 applications=$4
shift 4
if [ -n "$(ls -A "$work" 2>/dev/null)" ]; then
  echo "$work is not empty, and its files would be mixed into this run. Name a new folder." >&2
  exit 2
fi
mkdir -p "$work"
inputs=(--data "$data" --work "$work" --applications "$applications" --packages "$@")
export OMP_NUM_THREADS=1

step() {
  python "$(dirname "$0")/$1.py" "${@:2}"
}

step vocabulary --data "$data" --work "$work" --packages "$@"
if [ -n "${FROM:-}" ]; then
  step restore --model "$FROM" --work "$work" --round 0
else
  step select_windows "${inputs[@]}" --round 0 --windows 150000
  step train_encoder --work "$work" --round 0 --rate 1.6e-4 --final-rate 5e-5
  step train_student "${inputs[@]}" --passes 20 --rate 3e-3
fi
step triage "${inputs[@]}" --round 0

step select_windows "${inputs[@]}" --round 1 --windows 14000
step train_encoder --work "$work" --round 1 --rate 1.2e-4 --final-rate 8e-5
step select_windows "${inputs[@]}" --round 2 --windows 26000
step train_encoder --work "$work" --round 2 --rate 1.1e-4 --final-rate 6e-5
step train_student "${inputs[@]}" --passes 2 --rate 2e-3 --resume
step read_unlabelled "${inputs[@]}" --round 2 --windows 2500

step select_windows "${inputs[@]}" --round 3 --windows 44000
step train_encoder --work "$work" --round 3 --rate 1.1e-4 --final-rate 3e-5
step train_student "${inputs[@]}" --passes 6 --rate 2e-3 --resume
step read_unlabelled "${inputs[@]}" --round 3 --windows 3500

step select_windows "${inputs[@]}" --round 4 --windows 21000 --breadth 2.8
step train_encoder --work "$work" --round 4 --rate 6e-5 --final-rate 0
step read_unlabelled "${inputs[@]}" --round 4 --windows 5000
step train_student "${inputs[@]}" --passes 13 --rate 2e-3 --resume
step train_student "${inputs[@]}" --passes 48 --rate 2e-3 --resume --users

step held_out "${inputs[@]}" --round 4
step calibrate --work "$work"
step export --work "$work" --round 4 --out "$out"
