#include <relcp/private/h5.h>

Hush H5Silence(void)
{
  Hush hush;

  H5Eget_auto2(H5E_DEFAULT, &hush.printer, &hush.data);
  H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
  return hush;
}

void H5Unsilence(Hush hush)
{
  H5Eset_auto2(H5E_DEFAULT, hush.printer, hush.data);
}

hid_t H5OpenToRead(const char *path)
{
  const Hush  hush = H5Silence();
  const hid_t file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);

  H5Unsilence(hush);
  return file;
}

bool H5Has(hid_t file, const char *name)
{
  const Hush hush = H5Silence();
  const bool has = H5Lexists(file, name, H5P_DEFAULT) > 0;

  H5Unsilence(hush);
  return has;
}

bool H5MemberName(hid_t file, const char *group, int index, char *name, size_t size)
{
  const Hush    hush = H5Silence();
  const ssize_t length =
      H5Lget_name_by_idx(file, group, H5_INDEX_NAME, H5_ITER_INC, (hsize_t)index, name, size, H5P_DEFAULT);

  H5Unsilence(hush);
  return length > 0;
}

bool H5ReadRows(hid_t file, const char *name, hid_t type, int width, int64_t first, int64_t count, void *rows)
{
  const Hush    hush = H5Silence();
  const hsize_t start[2] = {first, 0}, size[2] = {count, width};
  const hid_t   dataset = H5Dopen2(file, name, H5P_DEFAULT), in_file = H5Dget_space(dataset),
              in_memory = H5Screate_simple(2, size, NULL);
  hsize_t    extent[H5S_MAX_RANK] = {0, 1};
  const int  axes = H5Sget_simple_extent_dims(in_file, extent, NULL);
  const bool fits = (axes == 1 || axes == 2) && extent[1] == size[1] && first >= 0 && start[0] + size[0] <= extent[0];
  const bool read = fits && (!count || (H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start, NULL, size, NULL) >= 0 &&
                                        H5Dread(dataset, type, in_memory, in_file, H5P_DEFAULT, rows) >= 0));

  H5Sclose(in_memory);
  H5Sclose(in_file);
  H5Dclose(dataset);
  H5Unsilence(hush);
  return read;
}

bool H5ReadAttribute(hid_t file, const char *owner, const char *name, hid_t type, int count, void *values)
{
  const Hush  hush = H5Silence();
  const hid_t attribute = H5Aopen_by_name(file, owner, name, H5P_DEFAULT, H5P_DEFAULT), space = H5Aget_space(attribute);
  const bool  read = H5Sget_simple_extent_npoints(space) == count && H5Aread(attribute, type, values) >= 0;

  H5Sclose(space);
  H5Aclose(attribute);
  H5Unsilence(hush);
  return read;
}

bool H5ReadText(hid_t file, const char *owner, const char *name, char *text, size_t size)
{
  const hid_t type = H5Tcopy(H5T_C_S1);
  const bool  read = H5Tset_size(type, size) >= 0 && H5ReadAttribute(file, owner, name, type, 1, text);

  H5Tclose(type);
  return read;
}
