/* Names the formats that are not read, by the signatures that their files start with. */
#include "io/formats/stream.h"

#define AT(offset, text) (offset), sizeof(text) - 1, (text)

#define AS_CSV "save the bodies as a CSV table"
#define BY_OVITO "export a frame as extended XYZ, for instance with OVITO"
#define UNPACK "unpack it, or compress it with gzip instead"

typedef struct {
  size_t      offset, size;
  const char *signature;
  const char *within; /* if not NULL, the head also has this somewhere */
  const char *what, *remedy;
} KnownFormat;

static const KnownFormat hdf5 = {AT(0, "\x89HDF\r\n\x1a\n"), NULL, "an HDF5 file", "give a CSV table"};

/* The first that matches counts. No signature is one that a table's title could start with. */
static const KnownFormat formats[] = {
    {AT(0, "PK\3\4"), "xl/", "an Excel workbook (.xlsx)", "save the sheet as CSV"},
    {AT(0, "PK\3\4"), "opendocument.spreadsheet", "an OpenDocument spreadsheet (.ods)", "save the sheet as CSV"},
    {AT(0, "PK\3\4"), ".npy", "a zip archive of NumPy arrays (.npz)", AS_CSV ", with numpy.savetxt()"},
    {AT(0, "PK\3\4"), NULL, "a zip archive, or an Excel workbook (.xlsx)", "unpack it, or save the sheet as CSV"},
    {AT(0, "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"), NULL, "an Excel workbook (.xls) or another Office file",
     "save the sheet as CSV"},
    {AT(0, "\x28\xb5\x2f\xfd"), NULL, "compressed with zstd", UNPACK},
    {AT(4, "1AY&SY"), "BZh", "compressed with bzip2", UNPACK},
    {AT(0, "\3757zXZ\0"), NULL, "compressed with xz", UNPACK},
    {AT(0, "\x04\x22\x4d\x18"), NULL, "compressed with lz4", UNPACK},
    {AT(0, "7z\xbc\xaf\x27\x1c"), NULL, "a 7-Zip archive", UNPACK},
    {AT(0, "\x1f\x8b\x08"), NULL, "compressed with gzip twice", "unpack it once"},
    {AT(256, "\0ustar"), NULL, "a tar archive", "unpack it"},
    {AT(0, "\xdf\x65\xdf\x65\xdf\x65\xdf\x65"), NULL, "a GSD file of HOOMD-blue", BY_OVITO},
    {AT(0, "CDF\1"), NULL, "a NetCDF file", BY_OVITO},
    {AT(0, "CDF\2"), NULL, "a NetCDF file", BY_OVITO},
    {AT(0, "CDF\5"), NULL, "a NetCDF file", BY_OVITO},
    {AT(3, "\0CORD"), NULL, "a DCD trajectory", BY_OVITO},
    {AT(2, "\0TCORD"), NULL, "a DCD trajectory", BY_OVITO},
    {AT(0, "\x93NUMPY"), NULL, "a NumPy array (.npy)", AS_CSV ", with numpy.savetxt()"},
    {AT(0, "MATLAB 5.0 MAT-file"), NULL, "a MATLAB file (.mat)", AS_CSV ", with writetable()"},
    {AT(0, "MATLAB 7.3 MAT-file"), NULL, "a MATLAB file (.mat)", AS_CSV ", with writetable()"},
    {AT(0, "PAR1\x15"), NULL, "a Parquet file", AS_CSV ", for instance with pandas"},
    {AT(0, "- of Ulm"), NULL, "a trajectory of ASE (.traj)", "convert it to extended XYZ with 'ase convert'"},
    {AT(0, "AFFormat"), NULL, "a trajectory of ASE (.traj)", "convert it to extended XYZ with 'ase convert'"},
    {AT(0, "LammpS RestartT"), NULL, "a LAMMPS restart file", "convert it with 'lmp -restart2data'"},
    {AT(7, "\377DUMP"), NULL, "a binary dump of LAMMPS", "convert it with LAMMPS's binary2txt"},
    {AT(0, "# vtk DataFile Version"), NULL, "a VTK file", AS_CSV ", for instance with ParaView"},
    {AT(0, "<"), "<VTKFile", "a VTK file", AS_CSV ", for instance with ParaView"},
    {AT(0, "\xff\xfe\0\0"), NULL, "UTF-32 text", "save it as UTF-8"},
    {AT(0, "\xff\xfe"), NULL, "UTF-16 text", "save it as UTF-8"},
    {AT(0, "\xfe\xff"), NULL, "UTF-16 text", "save it as UTF-8"}};

static bool HasAt(const Head *head, size_t offset, const char *bytes, size_t size)
{
  return offset + size <= head->size && !memcmp(head->bytes + offset, bytes, size);
}

static bool Matches(const Head *head, const KnownFormat *format)
{
  if (!HasAt(head, format->offset, format->signature, format->size)) return false;
  for (size_t k = 0; format->within && k < head->size; k++)
    if (HasAt(head, k, format->within, strlen(format->within))) return true;
  return !format->within;
}

bool BinaryIsHdf5(const Head *head)
{
  return Matches(head, &hdf5);
}

bool BinaryRefuse(Reader *reader, const Head *head)
{
  const KnownFormat *found = BinaryIsHdf5(head) ? &hdf5 : NULL;

  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(formats) && !found; k++)
    if (Matches(head, &formats[k])) found = &formats[k];
  return !found || ReaderFailFile(reader, "this is %s, which cannot be read here; %s", found->what, found->remedy);
}
