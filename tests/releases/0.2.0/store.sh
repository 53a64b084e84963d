#!/bin/sh
# How the files in stored/ were made:  store.sh RELCP,  where RELCP is the full path of the program of release 0.2.0.
set -eu
relcp=$1 here=$(cd "$(dirname "$0")" && pwd) scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cp "$here"/inputs/* "$scratch"
cd "$scratch"

# store NAME RANKS OPTIONS...
store() {
  name=$1 ranks=$2
  shift 2
  OMP_NUM_THREADS=1 mpiexec -n "$ranks" "$relcp" "$@" -relcp_checkpoint "$name.h5"
}

heap="-relcp_dynamics inertial -relcp_gravity 0,0,-9.81 -relcp_box 0,4,0,4,0,9 -relcp_boundary wall,wall,wall
  -relcp_tol 1e-4 -ts_dt 0.02"

store friction 3 $heap -ts_max_steps 20 -relcp_bodies bodies.csv -relcp_walls walls.csv -relcp_joints joints.csv \
  -relcp_friction 0.2 -relcp_friction_pairs 0,1,0.1,1,2,0.4 -relcp_box_material 1 -relcp_density 2 \
  -relcp_tao_type pgs -relcp_tao_pgs_omega 0.9 -relcp_tao_max_it 90000 -relcp_checkpoint_interval 10 \
  -relcp_trajectory friction.vtkhdf -relcp_trajectory_interval 10 -relcp_trajectory_contacts
store impacts 1 $heap -ts_max_steps 20 -relcp_bodies bodies.csv -relcp_restitution 0.6 -relcp_impact_type pairwise \
  -relcp_impact_pairwise_random -relcp_seed 7 -relcp_impact_tol 1e-7 -relcp_impact_equality_angle 1e-3 \
  -relcp_impact_max_it 50000 -relcp_impact_detect_equalities 0 -relcp_impact_tao_type apgd \
  -relcp_impact_tao_max_it 80000 -relcp_mat_type reference -relcp_max_it 40 -relcp_max_retries 8
store inflow 2 $heap -ts_max_time 0.5 -relcp_bodies shapes.csv -relcp_move_fixed -relcp_inflow_rate 13 \
  -relcp_inflow_region 1,3,2.5,3,1,2 -relcp_inflow_shape superellipsoid -relcp_inflow_size 0.2,0.25,0.3 \
  -relcp_inflow_parameters 3,2.5 -relcp_inflow_velocity 0,1,-1 -relcp_inflow_material 3 \
  -relcp_remove_outside 0,4,0,3.3,0,9 -relcp_friction 0.3 -relcp_friction_model polyhedral \
  -relcp_friction_directions 6 -relcp_friction_relaxed
store multisphere 1 $heap -ts_max_steps 20 -relcp_bodies bodies.csv -relcp_type multisphere \
  -relcp_multisphere_count 5 -relcp_single_stabilised 0 -relcp_tao_type bbpgd -relcp_warm_start 0 -relcp_mat_type aij
store colony 2 -relcp_generate random -relcp_generate_shape capsule -relcp_generate_size 0.25,1.9 -relcp_planar \
  -relcp_generate_count 8 -relcp_generate_volume_fraction 0.5 -relcp_growth_rate 1 \
  -relcp_growth_stress_sensitivity 0.01 -relcp_division_length 2.3 -relcp_division_noise 0.1 -relcp_division_turn 2 \
  -relcp_drag 2 -relcp_radial_force -0.5 -relcp_adapt -relcp_adapt_motion 0.08 -relcp_adapt_recursions 5 \
  -relcp_adapt_dt_min 1e-4 -relcp_adapt_dt_max 0.05 -relcp_tol 1e-4 -ts_dt 0.01 -ts_max_steps 50
store shear 1 -relcp_generate random -relcp_generate_shape ellipsoid -relcp_generate_size 0.4,0.5,0.6 \
  -relcp_generate_count 16 -relcp_generate_volume_fraction 0.35 -relcp_boundary periodic,periodic,periodic \
  -relcp_shear_rate 1 -relcp_shear_shift 0.3 -relcp_shrink_rate 0.05,0.02,0.03 -relcp_kt 0.01 -relcp_seed 5 \
  -relcp_mobility anisotropic -relcp_viscosity 0.5 -relcp_propulsion 0.3 -ts_dt 0.03 -ts_max_steps 20
store links 1 -relcp_bodies chain.dat -relcp_link_stiffness 50 -relcp_link_gap 0.05 -relcp_flow_velocity 0.1,0,0 \
  -relcp_flow_gradient -1,0,0,0,1,0,0,0,0 -relcp_tol 1e-4 -ts_dt 0.02 -ts_max_steps 20

for file in *.h5 *.vtkhdf; do gzip -9nc "$file" > "$here/stored/$file.gz"; done
