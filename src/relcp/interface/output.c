/* The output files. */
#include "io/output/output.h"
#include "relcp/interface/access.h"

/*@
  ReLCPSetFinalFile - Sets the file to which `ReLCPFinish()` writes the bodies

  Collective

  Input Parameters:
+ lcp  - the contact solver
- path - the file's name, or NULL for none

  Options Database Key:
. -relcp_final <file> - the file

  Level: beginner

  Note:
  It may come between any two steps. The formats are those of `ReLCPSaveBodies()`.

.seealso: `ReLCPGetFinalFile()`
@*/
PetscErrorCode ReLCPSetFinalFile(ReLCP lcp, const char path[])
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  PetscCall(OutputSetPath(lcp, OUTPUT_FINAL, path));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetFinalFile - Gets the file to which `ReLCPFinish()` writes the bodies

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. path - the file's name, or NULL for none

  Level: beginner

.seealso: `ReLCPSetFinalFile()`
@*/
PetscErrorCode ReLCPGetFinalFile(ReLCP lcp, const char *path[])
{
  return GetSetting(lcp, "-relcp_final", path);
}

/*@
  ReLCPSetStatisticsFile - Sets the CSV table that gets a row for each step

  Logically Collective

  Input Parameters:
+ lcp  - the contact solver
- path - the file's name, or NULL for none

  Options Database Key:
. -relcp_stats <file> - the file

  Level: beginner

  Note:
  After `ReLCPSetUp()` or the first step a change is an error, until `ReLCPReset()`.

.seealso: `ReLCPGetStatisticsFile()`
@*/
PetscErrorCode ReLCPSetStatisticsFile(ReLCP lcp, const char path[])
{
  return SetText(lcp, "-relcp_stats", path);
}

/*@
  ReLCPGetStatisticsFile - Gets the CSV table that gets a row for each step

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. path - the file's name, or NULL for none

  Level: beginner

.seealso: `ReLCPSetStatisticsFile()`
@*/
PetscErrorCode ReLCPGetStatisticsFile(ReLCP lcp, const char *path[])
{
  return GetSetting(lcp, "-relcp_stats", path);
}

/*@
  ReLCPSetWallForcesFile - Sets the CSV table that gets a row for each wall and step

  Logically Collective

  Input Parameters:
+ lcp  - the contact solver
- path - the file's name, or NULL for none

  Options Database Key:
. -relcp_wall_forces <file> - the file

  Level: intermediate

  Note:
  After `ReLCPSetUp()` or the first step a change is an error, until `ReLCPReset()`.

.seealso: `ReLCPGetWallForcesFile()`
@*/
PetscErrorCode ReLCPSetWallForcesFile(ReLCP lcp, const char path[])
{
  return SetText(lcp, "-relcp_wall_forces", path);
}

/*@
  ReLCPGetWallForcesFile - Gets the CSV table that gets a row for each wall and step

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. path - the file's name, or NULL for none

  Level: intermediate

.seealso: `ReLCPSetWallForcesFile()`
@*/
PetscErrorCode ReLCPGetWallForcesFile(ReLCP lcp, const char *path[])
{
  return GetSetting(lcp, "-relcp_wall_forces", path);
}

/*@
  ReLCPSetTriangleForcesFile - Sets the CSV table that gets a row for each loaded triangle and step

  Logically Collective

  Input Parameters:
+ lcp  - the contact solver
- path - the file's name, or NULL for none

  Options Database Key:
. -relcp_triangle_forces <file> - the file

  Level: intermediate

  Note:
  After `ReLCPSetUp()` or the first step a change is an error, until `ReLCPReset()`.

.seealso: `ReLCPGetTriangleForcesFile()`
@*/
PetscErrorCode ReLCPSetTriangleForcesFile(ReLCP lcp, const char path[])
{
  return SetText(lcp, "-relcp_triangle_forces", path);
}

/*@
  ReLCPGetTriangleForcesFile - Gets the CSV table that gets a row for each loaded triangle and step

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. path - the file's name, or NULL for none

  Level: intermediate

.seealso: `ReLCPSetTriangleForcesFile()`
@*/
PetscErrorCode ReLCPGetTriangleForcesFile(ReLCP lcp, const char *path[])
{
  return GetSetting(lcp, "-relcp_triangle_forces", path);
}

/*@
  ReLCPSetTrajectoryFile - Sets the .vtkhdf, .h5, .xyz or .dump file that gets the frames

  Logically Collective

  Input Parameters:
+ lcp  - the contact solver
- path - the file's name, or NULL for none

  Options Database Key:
. -relcp_trajectory <file> - the file

  Level: beginner

  Note:
  After `ReLCPSetUp()` or the first step a change is an error, until `ReLCPReset()`.

.seealso: `ReLCPGetTrajectoryFile()`
@*/
PetscErrorCode ReLCPSetTrajectoryFile(ReLCP lcp, const char path[])
{
  return SetText(lcp, "-relcp_trajectory", path);
}

/*@
  ReLCPGetTrajectoryFile - Gets the .vtkhdf, .h5, .xyz or .dump file that gets the frames

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. path - the file's name, or NULL for none

  Level: beginner

.seealso: `ReLCPSetTrajectoryFile()`
@*/
PetscErrorCode ReLCPGetTrajectoryFile(ReLCP lcp, const char *path[])
{
  return GetSetting(lcp, "-relcp_trajectory", path);
}

/*@
  ReLCPSetTrajectoryInterval - Sets the number of steps between frames

  Logically Collective

  Input Parameters:
+ lcp      - the contact solver
- interval - the number of steps

  Options Database Key:
. -relcp_trajectory_interval <steps> - the default is 1

  Level: beginner

  Note:
  It may change between steps. The first and the last state are always written.

.seealso: `ReLCPGetTrajectoryInterval()`
@*/
PetscErrorCode ReLCPSetTrajectoryInterval(ReLCP lcp, PetscInt interval)
{
  return SetInteger(lcp, "-relcp_trajectory_interval", interval);
}

/*@
  ReLCPGetTrajectoryInterval - Gets the number of steps between frames

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. interval - the number of steps

  Level: beginner

.seealso: `ReLCPSetTrajectoryInterval()`
@*/
PetscErrorCode ReLCPGetTrajectoryInterval(ReLCP lcp, PetscInt *interval)
{
  return GetSetting(lcp, "-relcp_trajectory_interval", interval);
}

/*@
  ReLCPSetTrajectoryContacts - Sets whether the frames of a VTKHDF trajectory hold the contacts

  Logically Collective

  Input Parameters:
+ lcp      - the contact solver
- contacts - whether contacts are stored

  Options Database Key:
. -relcp_trajectory_contacts <bool> - the default is false

  Level: intermediate

  Note:
  After `ReLCPSetUp()` or the first step a change is an error, until `ReLCPReset()`.

.seealso: `ReLCPGetTrajectoryContacts()`
@*/
PetscErrorCode ReLCPSetTrajectoryContacts(ReLCP lcp, PetscBool contacts)
{
  return SetInteger(lcp, "-relcp_trajectory_contacts", contacts);
}

/*@
  ReLCPGetTrajectoryContacts - Gets whether the frames of a VTKHDF trajectory hold the contacts

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. contacts - whether contacts are stored

  Level: intermediate

.seealso: `ReLCPSetTrajectoryContacts()`
@*/
PetscErrorCode ReLCPGetTrajectoryContacts(ReLCP lcp, PetscBool *contacts)
{
  return GetSetting(lcp, "-relcp_trajectory_contacts", contacts);
}

/*@
  ReLCPSetOverwrite - Sets whether output files that exist are replaced

  Logically Collective

  Input Parameters:
+ lcp       - the contact solver
- overwrite - whether to replace them; otherwise such a file is an error

  Options Database Key:
. -relcp_overwrite <bool> - the default is false

  Level: beginner

  Note:
  Files are checked at the set-up, or when a call or an option names one later. An options file, or a file that another
  job is writing, is never replaced.

.seealso: `ReLCPGetOverwrite()`
@*/
PetscErrorCode ReLCPSetOverwrite(ReLCP lcp, PetscBool overwrite)
{
  return SetInteger(lcp, "-relcp_overwrite", overwrite);
}

/*@
  ReLCPGetOverwrite - Gets whether output files that exist are replaced

  Not Collective

  Input Parameter:
. lcp - the contact solver

  Output Parameter:
. overwrite - whether to replace them; otherwise such a file is an error

  Level: beginner

.seealso: `ReLCPSetOverwrite()`
@*/
PetscErrorCode ReLCPGetOverwrite(ReLCP lcp, PetscBool *overwrite)
{
  return GetSetting(lcp, "-relcp_overwrite", overwrite);
}
