#!/usr/bin/env bats
load common

@test "forests, networks, DBSCAN and imports agree with scikit-learn and PyTorch" {
    PYTHONPATH=$(pcap-mpi import --exporter) OMP_NUM_THREADS=1 \
        /usr/bin/python3 -B "$ROOT/tests/oracle/agreement.py" --verbose
}
