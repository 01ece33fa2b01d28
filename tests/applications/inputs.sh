# shellcheck shell=bash
# Small inputs for Debian's MPI applications. Each function sets up a case in the working directory
# and leaves the command line in COMMAND. Its argument scales the amount of work.

prepare_lammps() {
    cat >in.melt <<END
units lj
lattice fcc 0.8442
region cube block 0 14 0 14 0 14
create_box 1 cube
create_atoms 1 box
mass 1 1.0
velocity all create 1.44 4711 loop geom
pair_style lj/cut 2.5
pair_coeff 1 1 1.0 1.0
fix 1 all nve
thermo 100
run $((200 * $1))
END
    COMMAND=(lmp -in in.melt -log none)
}

prepare_openfoam() {
    export WM_PROJECT_DIR=/usr/share/openfoam
    cp -r /usr/share/doc/openfoam-examples/examples/incompressible/icoFoam/cavity/cavity/. .
    sed -i 's/(20 20 1)/(80 80 1)/' system/blockMeshDict
    sed -i -E "s/^deltaT .*/deltaT 0.001;/; s/^endTime .*/endTime $((30 * $1))e-3;/
        s/^writeInterval .*/writeInterval 1000000;/" system/controlDict
    cat >system/decomposeParDict <<END
FoamFile { version 2.0; format ascii; class dictionary; object decomposeParDict; }
numberOfSubdomains 2; method simple; simpleCoeffs { n (2 1 1); delta 0.001; }
END
    { blockMesh && decomposePar; } >preparation.log
    COMMAND=(icoFoam -parallel)
}

prepare_espresso() {
    cat >silicon.in <<END
&control
 pseudo_dir='/usr/share/espresso/pseudo', outdir='./wavefunctions', disk_io='none'
/
&system
 ibrav=2, celldm(1)=10.2, nat=2, ntyp=1, ecutwfc=40
/
&electrons
/
ATOMIC_SPECIES
Si 28.086 Si.pz-vbc.UPF
ATOMIC_POSITIONS alat
Si 0 0 0
Si 0.25 0.25 0.25
K_POINTS automatic
6 6 $((2 * $1)) 1 1 1
END
    COMMAND=(pw.x -in silicon.in)
}

prepare_gromacs() {
    printf '#include "oplsaa.ff/%s.itp"\n' forcefield spce >water.top
    printf '[ system ]\nwater\n[ molecules ]\n' >>water.top
    printf '%s\n' integrator=md dt=0.0005 "nsteps=$((300 * $1))" coulombtype=PME \
        tcoupl=v-rescale tc-grps=System tau-t=0.01 ref-t=300 ld-seed=1 >water.mdp
    {
        gmx solvate -cs spc216 -box 3.72412 3.72412 3.72412 -o water.gro -p water.top
        gmx grompp -f water.mdp -c water.gro -p water.top -o water.tpr
    } &>preparation.log
    export GMX_MAXBACKUP=-1
    COMMAND=(gmx_mpi mdrun -s water.tpr -ntomp 1 -nb cpu -pin off -noconfout -notunepme -dlb no)
}

# shellcheck disable=SC2034 # COMMAND is for the caller.
prepare_mpi4py() {
    cat >sums.py <<END
from mpi4py import MPI

world = MPI.COMM_WORLD
total = sum(world.allreduce(sum(range(step + world.rank, 500000))) for step in range($((100 * $1))))
if world.rank == 0:
    print("total", total)
END
    COMMAND=(/usr/bin/python3 sums.py)
}
