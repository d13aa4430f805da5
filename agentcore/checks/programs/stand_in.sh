#!/bin/bash
# Harbor's scripts install pytest before they use it. There is no network here, and pytest is
# installed, so under an installer's name this does nothing, and under a runner's it runs the rest.
name=${0##*/}

run_what_follows() {
  while [[ $1 == -* ]]; do
    case $1 in
      -m) exec python "$@" ;;
      -w | -p | --with* | --python | --from | --index* | --project) [[ $1 == *=* ]] || shift ;;
    esac
    shift
  done
  [[ $1 == *.py ]] && exec python "$@"
  exec "${1%%[@=]*}" "${@:2}"
}

names_a_script() {
  while [[ $1 == -?* ]]; do
    case $1 in
      -W | -X) shift ;;
      -[WX]*) ;;
      -*[cm]*) return 1 ;;
    esac
    shift
  done
  [[ -n $1 && $1 != - ]]
}

skip() {
  echo "Skipped, as there is no network: $name $*" >&2
  exit 0
}

case $name in
  apt | apt-get) skip "$@" ;;
  curl) [[ $* == *astral.sh/uv* ]] && skip "$@" ;;
  pip | pip3) [[ " $* " == *" install "* ]] && skip "$@" ;;
  uvx) run_what_follows "$@" ;;
  uv)
    case $1 in
      run) run_what_follows "${@:2}" ;;
      venv)
        [[ -z $2 || $2 == -* ]] && folder=.venv || folder=$2
        mkdir -p "$folder/bin" && touch "$folder/bin/activate"
        ;;
    esac
    skip "$@"
    ;;
  pytest | python | python3)
    [[ "$1 $2 $3" == "-m pip install" ]] && skip "$@"
    if [[ $name == pytest ]]; then
      set -- -P -m pytest "$@"
    elif ! names_a_script "$@"; then
      set -- -P -X folder_last "$@" # sitecustomize.py says why.
    fi
    export PYTEST_PLUGINS=thrice_pytest PYTHONPATH=${PYTHONPATH:+$PYTHONPATH:}/check/plugins
    exec /runtime/bin/python "$@"
    ;;
esac
PATH=${PATH//\/check\/bin:/} exec "$name" "$@"
