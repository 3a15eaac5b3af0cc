#!/bin/sh
set -e
cd "$(dirname "$0")"
python make_data.py
clfbench run
clfbench fit full --out model.joblib
clfbench predict model.joblib data/coast.csv --out data/predictions.csv
