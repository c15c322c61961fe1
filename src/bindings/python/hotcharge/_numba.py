"""What when_hot() knows of numba, which compiles inside a call. It is never imported here."""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType, FunctionType

# numba's C code raises these as it reads the arguments, so no frame tells them from the function's.
_REFUSALS = ("can't unbox ", "cannot compute fingerprint of ", "Ambiguous overloading for ",
             "No matching definition for argument type", "int too big to convert",
             "Int value is too large", "not enough arguments: expected ",
             "too many arguments: expected ", "missing argument '",
             "some keyword arguments unexpected")


def let_call(function: "FunctionType", compiled: object) -> bool:
    """If numba made `compiled`, lets numba's code call it by the name of `function`."""
    numba_type = getattr(compiled, "_numba_type_", None)
    if numba_type is not None:
        vars(function)["_numba_type_"] = numba_type
    return numba_type is not None


def functions_named_by(plain: "FunctionType") -> list[object]:
    """Those among its globals, its closure and the modules there, which numba may have to call."""
    codes = [plain.__code__]
    for code in codes:
        codes += [each for each in code.co_consts if isinstance(each, type(code))]
    names = [name for code in codes for name in code.co_names]
    values = [plain.__globals__.get(name) for name in names]
    for cell in plain.__closure__ or ():
        try:
            values.append(cell.cell_contents)
        except ValueError:  # it is yet to be assigned
            pass
    modules = [value for value in values if isinstance(value, type(sys))]
    values += [vars(module).get(name) for module in modules for name in names]
    return [value for value in values if isinstance(value, type(plain))]


def refused_call(error: BaseException, frames: "list[FrameType]", plain: "FunctionType",
                 compiled: object) -> bool:
    """Whether numba turned down a call of `plain`. `frames` are the traceback's."""
    if not isinstance(error, Exception):
        return False
    for frame in frames:
        module = frame.f_globals.get("__name__")
        if module == "numba.core.dispatcher":
            return getattr(frame.f_locals.get("self"), "py_func", None) is plain
        if module == "numba.np.ufunc.dufunc" and frame.f_code.co_name == "_compile_for_args":
            dispatcher = getattr(frame.f_locals.get("self"), "_dispatcher", None)  # of a ufunc
            return getattr(dispatcher, "py_func", None) is plain
    if getattr(compiled, "py_func", None) is not plain or not str(error).startswith(_REFUSALS):
        return False
    # In object mode, the function's own calls into Python could say the same.
    return not any(each.objectmode for each in getattr(compiled, "overloads", {}).values())
